#include "sampling/rehearsal.hpp"

namespace tare::sampling {
namespace {

/// A point of the plan, as one side knows it.
struct Scene {
  Coordinates coordinates;
  std::set<std::size_t> variants = {0};
  std::vector<std::size_t> cases = {};
};

using Scenes = std::multimap<std::size_t, Scene>;  ///< By their families.

/// The variants of a point share their data, so they pass together.
void rehearse_slices(const Scenes& scenes, programs::Program& program,
                     const programs::Passed& passed) {
  std::unique_ptr<programs::Launch> launch;
  for (const auto& [family, scene] : scenes) {
    try {
      if (!launch) launch = program.launch(nullptr);
      passed({});
      launch->open(family, scene.coordinates);
      for (const std::size_t variant : scene.variants) {
        launch->check(variant);
        launch->slice(variant, 1, programs::Start::cold);
      }
      launch->close();
      passed(scene.cases);
    } catch (const programs::ProgramError&) {
      launch.reset();
    }
  }
}

}  // namespace

void rehearse(const Plan& plan, programs::Program& program, const programs::Passed& passed) {
  const bool is_base = &program != plan.program.get();
  Scenes scenes;
  for (const PlannedPoint& point : plan.points) {
    Scene scene{is_base ? point.base_coordinates : point.coordinates};
    for (const auto& [variant, index] : point.cases) {
      if (is_base && !plan.cases[index].base) continue;
      scene.variants.insert(is_base ? point.base_variants.at(variant) : variant);
      scene.cases.push_back(index);
    }
    if (!scene.cases.empty()) scenes.emplace(is_base ? point.base_family : point.family, scene);
  }
  if (program.framework->sliced) return rehearse_slices(scenes, program, passed);
  std::vector<std::size_t> families;
  for (const auto& [family, scene] : scenes) families.push_back(family);
  program.rehearse(families, [&](const std::vector<std::size_t>& done) {
    std::vector<std::size_t> cases;
    for (const std::size_t family : done) {
      if (scenes.contains(family)) cases.push_back(scenes.find(family)->second.cases[0]);
    }
    passed(cases);
  });
}

programs::Rehearse rehearsal_of(Selection selection) {
  selection.shard = {};  // The two sides could deal their families differently.
  return [selection](const std::shared_ptr<programs::Program>& program) {
    rehearse(make_plan(program, selection), *program, [](auto&) {});
  };
}

}  // namespace tare::sampling
