#include "sampling/rehearsal.hpp"

#include "sampling/plan.hpp"

namespace tare::sampling {
namespace {

void rehearse_slices(const Plan& plan) {
  std::unique_ptr<programs::Launch> launch;
  for (const PlannedPoint& point : plan.points) {
    try {
      if (!launch) launch = plan.program->launch(nullptr);
      launch->open(point.family, point.coordinates);
      launch->check(0);
      for (const auto& [variant, index] : point.cases) {
        if (variant != 0) launch->check(variant);
      }
      launch->close();
    } catch (const programs::ProgramError&) {
      launch.reset();
    }
  }
}

void rehearse_loops(const Plan& plan) {
  programs::Batch launch{.seconds = 1e-4, .take = [](const auto&) { return true; }};
  for (const PlannedPoint& point : plan.points) launch.requests.push_back({.family = point.family});
  std::mt19937_64 random;
  if (!plan.points.empty()) plan.program->measurer(nullptr)->run(launch, random);
}

}  // namespace

programs::Rehearse rehearsal_of(Selection selection) {
  selection.shard = {};  // The two sides could deal their families differently.
  return [selection](const std::shared_ptr<programs::Program>& program) {
    (program->framework->sliced ? rehearse_slices : rehearse_loops)(make_plan(program, selection));
  };
}

}  // namespace tare::sampling
