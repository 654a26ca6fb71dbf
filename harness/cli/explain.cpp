#include "causes/causes.hpp"
#include "cli/campaign.hpp"
#include "cli/conclusion.hpp"
#include "cli/profiling.hpp"
#include "cli/storage.hpp"
#include "report/explanation.hpp"

namespace tare::cli {

ExitStatus explain_case(const Options& options, const Console& console) {
  const auto [base, head] = resolve_sides(options, console);
  for (const Side* side : {&base, &head}) {
    if (side->file)
      throw InputError(side->label + " is a result file; explain needs the executables");
  }
  Duel duel(base, head, options, console);
  duel.narrow_to(options.case_name);
  const judge::Policy policy = duel.read_policy();
  Run run = duel.measure(policy, schedule_for(options, 30), false);
  duel.judge(run, policy);

  Case& item = run.cases.at(0);
  std::vector<std::string> listing;
  if (item.base) {
    for (const auto& [was, is] :
         add_causes(duel, {&item}, run, std::numeric_limits<double>::infinity())) {
      listing = explain::diff(explain::hot_loop(was), explain::hot_loop(is));
    }
  }
  const bool stored = store(run, options, console);
  console.out << report::explanation(run, listing, console.colour);
  return stored ? status_of(run, options) : bad_input;
}

}  // namespace tare::cli
