// `explain`: compares one case, and says what changed in its counts and its machine code.
#include "causes/causes.hpp"
#include "workflows/measuring.hpp"
#include "workflows/profiling.hpp"
#include "workflows/storage.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {

Explanation explain(const ExplainRequest& request, const Context& context) {
  const auto [base, head] = open_sides(request.base, request.head, request.measuring, context);
  for (const Side* side : {&base, &head}) {
    if (!side->files.empty())
      throw InputError(side->label + " is a result file; explain needs the executables");
  }
  Experiment experiment = plan(head, base, request.measuring);
  experiment.narrow_to(request.case_name);
  const judge::Policy policy = read_policy(request.judging, judge::Against::paired, &base);
  Explanation result{measure(experiment, policy, request.measuring,
                             {.suite_seconds = 30, .gives_up = true}, context)};

  if (Case& item = result.run.cases.at(0); item.base) {
    for (const auto& [was, is] : add_causes(experiment, {&item}, result.run, sampling::forever)) {
      result.diff = causes::diff(causes::hot_loop(was), causes::hot_loop(is));
    }
  }
  result.run.gate = judge::gate(result.run);
  store(result.run, request.json, context);
  return result;
}

}  // namespace tare::workflows
