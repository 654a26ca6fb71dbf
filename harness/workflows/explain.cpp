// `explain`: holds one case against its base or its reference, and says how their counts and their
// machine code differ.
#include "causes/difference.hpp"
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
  auto [base, head] = open_sides(request.base, request.head, request.measuring, context);
  return {live(std::move(base)), live(std::move(head))};
}

/// The reference is timed only in turns with the variant, so its time follows from the overhead.
Observation reference_of(Case& item, const std::vector<Explained>& explained) {
  Observation reference;
  const double time = item.head.time.value().value / item.head.overhead.value().value;
  reference.time = {time, time, time};
  for (const auto& [other, head, places] : explained) {
    item.head.counts["instructions"] = rounded(head.instructions, 8);
    reference.counts["instructions"] = rounded(other.instructions, 8);
    for (const auto& call : other.allocations) reference.counts["allocations"] += call.count;
    reference.counts.emplace("allocations", 0);
  }
  return reference;
}

}  // namespace

Explanation explain(const ExplainRequest& request, const Context& context) {
  using causes::HeldAgainst;
  const auto [base, head] = sides_to_explain(request, context);
  const judge::Policy policy = base ? read_policy(request.judging, judge::Against::paired, &*base)
                                    : read_policy(request.judging, judge::Against::baseline);
  Experiment experiment = plan(head, base, request.measuring, policy.renames);
  if (const CaseInfo& info = experiment.narrow_to(request.case_name); !base && info.reference) {
    throw InputError(fmt::format("{} {}; name a variant, or give a base and a head", info.name,
                                 info.alone ? "has no reference" : "is itself the reference"));
  }
  Explanation result{measure(experiment, policy, request.measuring, {}, context)};

  if (Case& item = result.run.cases.at(0);
      base ? item.base.has_value() : item.head.measured() && item.head.overhead) {
    const auto explained =
        add_causes(experiment, {&item}, base ? HeldAgainst::base : HeldAgainst::reference,
                   result.run, sampling::forever);
    if (!base) result.reference = reference_of(item, explained);
    for (const auto& [other, code, places] : explained) {
      result.places = places;
      result.difference = causes::difference(other, code);
    }
  }
  result.run.gate = judge::gate(result.run);
  store(result.run, request.json, context);
  return result;
}

}  // namespace tare::workflows
