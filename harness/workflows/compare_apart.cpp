#include "workflows/compare_apart.hpp"

#include <future>

#include "formats/benchmark_file.hpp"
#include "formats/nvbench_file.hpp"
#include "formats/result_files.hpp"
#include "judge/stored.hpp"

namespace tare::workflows {
namespace {

/// A side that is not timed in turns with the other.
struct Results {
  Run run;
  bool is_foreign = false;  ///< Google Benchmark's files describe a machine in other terms.
  AxesOnOffer axes;
};

/// In a folder, each of Google Benchmark's and nvbench's files is a suite, named after it.
Results read_side(const Side& side, const Measuring& measuring, const Renames& renames) {
  Results all;
  std::set<std::pair<std::string, std::string>> seen;
  for (const Path& file : side.files) {
    Run run =
        formats::read_results(file, measuring.sources.settings.metric, side.files.size() == 1);
    const std::string place = file == side.label ? "" : file.filename().string() + ": ";
    if (!run.complete) throw InputError(place + "the run was interrupted, so it is incomplete");
    std::vector<Case> cases = std::move(run.cases);
    renames.apply(cases);
    if (&file == side.files.data()) all.run = run;
    if (run.metric.name != all.run.metric.name)
      throw InputError(fmt::format("{}it holds {}, and another file {}", place, run.metric.name,
                                   all.run.metric.name));
    for (Case& item : cases) {
      const bool is_foreign = item.info.suite == formats::benchmark_suite;
      all.is_foreign = all.is_foreign || is_foreign;
      if (side.files.size() > 1) {
        if (is_foreign) item.info.suite = file.stem();
        if (item.info.machine.is_from_nvbench())
          formats::rename_nvbench_suite(item.info, file.stem());
        if (!seen.insert(item.info.identity()).second)
          throw InputError(fmt::format("{}another file has {} of {} too", place, item.info.name,
                                       item.info.suite));
      }
      if (!measuring.selection.axes.empty()) all.axes.add(item.info);
    }
    std::erase_if(cases, [&](const Case& item) { return !measuring.selection.admits(item.info); });
    if (all.run.cases.empty()) all.run.cases.swap(cases);
    std::ranges::move(cases, std::back_inserter(all.run.cases));
  }
  if (!all.run.cases.empty() && side.files.size() > 1 &&
      all.run.count(NoteCode::no_metric) == all.run.cases.size())
    throw InputError("no case has the metric " + all.run.metric.name);
  all.run.notes.clear();
  return all;
}

/// A live side has no verdict of its own to stop at, so it gets as many launches as a baseline.
Run measure_side(const Side& side, const Measuring& measuring, const Renames& renames,
                 const Context& context) {
  return side.blamed([&] {
    Side own = side;
    own.absent_suites.clear();  // The other side may have them.
    const Experiment experiment = plan(own, {}, measuring, {.renames = renames});
    experiment.require_cases();
    return measure(experiment, {}, measuring, {.least_launches = 20}, context);
  });
}

Notes differences(const Run& base, const Run& head) {
  Notes notes;
  const auto differ = [&](const char* what, const std::string& before, const std::string& now) {
    if (before != now && !before.empty() && !now.empty())
      notes.push_back(note(NoteCode::other_machine, what, before, now));
  };
  if (!base.machine || !head.machine) return notes;
  differ("machine", base.machine->cpu, head.machine->cpu);
  differ("host", base.host, head.host);
  differ("GPU", base.machine->gpu, head.machine->gpu);
  differ("compiler", base.machine->compiler, head.machine->compiler);
  differ("build type", base.machine->flags, head.machine->flags);
  return notes;
}

/// The files are read first, since they may be refused, and both at once.
std::pair<Results, Results> results_of(const Side& base, const Side& head,
                                       const Measuring& measuring, const Renames& renames,
                                       const Context& context) {
  const auto read = [&](const Side& side) {
    return side.blamed([&] { return read_side(side, measuring, renames); });
  };
  auto later = std::async(std::launch::async, read, std::cref(head));
  Results before = read(base);
  Results now = later.get();
  if (!base.files.empty() && !head.files.empty()) {
    for (auto& [axis, values] : before.axes.values) now.axes.values[axis].merge(values);
    measuring.selection.check_axes(now.axes);
  }
  if (base.files.empty()) before.run = measure_side(base, measuring, renames, context);
  if (head.files.empty()) now.run = measure_side(head, measuring, renames, context);
  if (before.run.metric.name != now.run.metric.name) {
    throw InputError(fmt::format("the base holds {} and the head {}; choose one with --metric",
                                 before.run.metric.name, now.run.metric.name));
  }
  if (now.run.metric.direction_assumed) now.run.metric = before.run.metric;
  now.run.metric.require_direction();
  return {std::move(before), std::move(now)};
}

}  // namespace

Run compare_apart(const Side& base, const Side& head, const judge::Policy& policy,
                  const CompareRequest& request, const Context& context) {
  const Selection& selection = request.measuring.selection;
  if (request.again || selection.shard.count > 1)
    throw InputError("--again and --shard need two live builds");
  const double started = os::now();
  auto [of_base, of_head] = results_of(base, head, request.measuring, policy.renames, context);
  Run& before = of_base.run;
  Run& now = of_head.run;
  if (before.cases.empty() && now.cases.empty() && !selection.filter.text().empty())
    selection.refuse();

  Run result = sampling::new_run(request.measuring.seed);
  result.base = base.label;
  result.head = head.label;
  result.base_commit = before.commit;
  result.commit = now.commit;
  result.commit_date = now.commit_date;
  result.machine = now.machine;
  result.metric = now.metric;
  result.complete = before.complete && now.complete;
  if (of_base.is_foreign == of_head.is_foreign) result.notes = differences(before, now);
  std::ranges::copy(now.notes, std::back_inserter(result.notes));
  result.notes.push_back(note(NoteCode::unpaired));
  result.cases = judge::compare_stored(std::move(before), std::move(now), policy);
  result.seconds = rounded(os::now() - started, 4);
  return result;
}

}  // namespace tare::workflows
