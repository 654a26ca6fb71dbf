// `explain`: measures one case, and says where its time goes: against its base or its reference, if
// it has either.
#include "os/files.hpp"
#include "workflows/measuring.hpp"
#include "workflows/profiling.hpp"
#include "workflows/rules.hpp"
#include "workflows/storage.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {
namespace {

/// With one side, that is the head, and there is no base.
std::pair<std::optional<Side>, Side> sides_to_explain(const ExplainRequest& request,
                                                      const Context& context) {
  const auto live = [](Side side) {
    if (side.files.empty()) return side;
    throw InputError(side.label + " is a result file; explain needs the executables");
  };
  if (request.against_reference)
    return {std::nullopt, live(open_side("head", request.base, request.measuring, context))};
  auto [base, head] = open_sides(request, context);
  return {live(std::move(base)), live(std::move(head))};
}

/// The reference is timed only in turns with the variant, so its time follows from the overhead.
std::optional<Observation> reference_of(const Case& item) {
  if (!item.head.time || !item.head.overhead || item.info.reference) return std::nullopt;
  const double time = item.head.time->value / item.head.overhead->value;
  return Observation{.time = Estimate{time, time, time}};
}

void write_stacks(const Explanation& explained, const Path& folder) {
  const auto& [other, head] = explained.folded_stacks;
  if (!other.empty())
    os::write_file(folder / (explained.reference ? "reference.folded" : "base.folded"), other);
  if (!head.empty()) os::write_file(folder / "head.folded", head);
}

}  // namespace

Explanation explain(const ExplainRequest& request, const Context& context) {
  const auto [base, head] = sides_to_explain(request, context);
  const judge::Policy policy = base ? read_policy(request.judging, judge::Against::paired, &*base)
                                    : read_policy(request.judging, judge::Against::baseline);
  Experiment experiment = plan(head, base, request.measuring, policy);
  experiment.narrow_to(request.case_name);
  Explanation result{measure(experiment, policy, request.measuring, {}, context)};

  const Case& item = result.run.cases.at(0);
  if (!base) result.reference = reference_of(item);
  if (result.run.complete && item.head.measured() && item.head.time && (!base || item.base))
    explain_in_full(experiment, result);
  result.run.gate = judge::gate(result.run);
  store(result.run, request.json, context);
  if (request.stacks) write_stacks(result, *request.stacks);
  if (request.folder) write_report(result.run, *request.folder, context);
  return result;
}

}  // namespace tare::workflows
