#include <fmt/format.h>

#include <future>

#include "cli/campaign.hpp"
#include "cli/conclusion.hpp"
#include "cli/duel.hpp"
#include "cli/profiling.hpp"
#include "cli/storage.hpp"
#include "formats/run_file.hpp"
#include "judge/comparison.hpp"
#include "report/terminal.hpp"

namespace tare::cli {
namespace {

/// A live side has no verdict of its own to stop at, and one file's repetitions to match.
constexpr std::size_t unpaired_launches = 20;
constexpr double seconds_for_causes = 9.5;

Run compare_live(const Side& base, const Side& head, const Options& options,
                 const Console& console) {
  Duel duel(base, head, options, console);
  if (options.again) duel.resume(results::read_run(*options.again));
  const judge::Policy policy = duel.read_policy();
  const bool patient = options.max_time || options.again || options.selection.nightly;
  Run run = duel.measure(policy, schedule_for(options, 85), patient);
  if (options.instructions) count_instructions(counted_suites(duel), run, console);
  duel.judge(run, policy);
  judge::note_misspelt_suites(policy.rules, run);
  if (!options.no_causes) add_causes(duel, worst_regressions(run), run, seconds_for_causes);
  return run;
}

Run read_side(const Side& side, const Options& options) {
  Run run = side.blamed([&] { return results::read_results(side.file.value(), options.metric); });
  if (!run.complete) {
    throw InputError(
        fmt::format("{} {}: the run was interrupted, so it is incomplete", side.role, side.label));
  }
  std::erase_if(run.cases, [&](const Case& item) { return !options.selection.admits(item); });
  return run;
}

Run measure_side(const Side& side, const Options& options, const Console& console) {
  if (!is_time(options.metric.name)) {
    throw InputError("--metric " + options.metric.name + " needs a result file on both sides");
  }
  Options own = options;
  own.suites.assign(side.suites.begin(), side.suites.end());
  Run run = side.blamed(
      [&] { return Campaign(own, console).run({}, schedule_for(options, 75), unpaired_launches); });
  if (side.sources) {
    run.commit = side.commit.id;
    run.commit_date = side.commit.date;
  }
  std::erase_if(run.notes, [](const Note& note) { return note.code != "no-fresh-copies"; });
  return run;
}

std::vector<Note> differences(const Run& base, const Run& head) {
  std::vector<Note> notes;
  const auto differ = [&](const char* what, const std::string& before, const std::string& now) {
    if (before == now || before.empty() || now.empty()) return;
    notes.push_back({"other-machine", fmt::format("The {} differs: {} in the base, {} in the head.",
                                                  what, before, now)});
  };
  // Google Benchmark's files describe a machine in other terms than tare's.
  const auto is_foreign = [](const Run& run) {
    return !run.cases.empty() && run.cases[0].suite == results::benchmark_suite;
  };
  if (!base.machine || !head.machine || is_foreign(base) != is_foreign(head)) return notes;
  differ("machine", base.machine->cpu, head.machine->cpu);
  differ("host", base.host, head.host);
  differ("GPU", base.machine->gpu, head.machine->gpu);
  differ("compiler", base.machine->compiler, head.machine->compiler);
  differ("build type", base.machine->flags, head.machine->flags);
  return notes;
}

Run compare_stored(const Side& base, const Side& head, const Options& options,
                   const Console& console) {
  if (options.again || options.selection.shards > 1)
    throw InputError("--again and --shard need two live builds");
  const double started = measure::now();
  const judge::Policy policy{read_rules(options), {}, options.threshold,
                             options.gate_time,   1,  read_unspent(base, options)};
  Run before;
  Run now;
  if (base.file && head.file) {
    auto later = std::async(std::launch::async, [&] { return read_side(head, options); });
    before = read_side(base, options);
    now = later.get();
  } else if (base.file) {
    before = read_side(base, options);
    now = measure_side(head, options, console);
  } else {
    now = read_side(head, options);
    before = measure_side(base, options, console);
  }
  if (before.cases.empty() && now.cases.empty() && !options.selection.filter.text().empty()) {
    refuse_empty_selection(options);
  }

  Run run = new_run(options);
  run.base = base.label;
  run.head = head.label;
  run.base_commit = before.commit;
  run.commit = now.commit;
  run.commit_date = now.commit_date;
  run.machine = now.machine;
  run.complete = before.complete && now.complete;
  if (options.metric.name != "real_time") run.metric = options.metric.name;
  run.notes = differences(before, now);
  if (options.metric.direction_assumed) {
    run.notes.push_back(
        {"direction-assumed",
         fmt::format("Lower {0} is taken as better; if it is not, use --metric {0}:higher.",
                     options.metric.name)});
  }
  if (!head.file) run.notes.insert(run.notes.end(), now.notes.begin(), now.notes.end());
  run.notes.push_back(
      {"unpaired",
       "The sides were measured apart (unpaired), so a busy machine can pass for a change "
       "and false alarms are not bounded. Compare the executables to be sure."});
  run.cases = judge::judged_unpaired(std::move(before), std::move(now), options.metric, policy);
  judge::note_misspelt_suites(policy.rules, run);
  run.seconds = results::rounded(measure::now() - started, 4);
  return run;
}

}  // namespace

ExitStatus compare(const Options& options, const Console& console) {
  const auto [base, head] = resolve_sides(options, console);
  const bool live = !base.file && !head.file;
  return publish((live ? compare_live : compare_stored)(base, head, options, console), options,
                 console);
}

}  // namespace tare::cli
