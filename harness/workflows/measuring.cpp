#include "workflows/measuring.hpp"

#include "judge/assess.hpp"
#include "programs/command.hpp"
#include "programs/own_libraries.hpp"
#include "sampling/rehearsal.hpp"
#include "workflows/profiling.hpp"

namespace tare::workflows {
namespace {

using sampling::Contrasts;

constexpr double nightly_suite_seconds = 1200;

/// Says when a comparison stops measuring a case that stays undecided, which leaves it
/// `inconclusive`. The time that it waits grows with the number of cases.
class GiveUpRule {
 public:
  GiveUpRule(const Experiment& experiment, double window) {
    for (const auto& [head, base] : experiment.suites()) {
      const auto cases = static_cast<double>(std::max<std::size_t>(head.cases.size(), 8));
      const bool sliced = head.program->framework->sliced;
      seconds_ += (sliced ? 0.44 * cases : 4 + 0.26 * cases) + cases * 6 * window;
      has_slices_ = has_slices_ || sliced;
    }
  }

  bool applies_to(const Case& item, double kept_waiting, const judge::Policy& policy) {
    const double waited = os::now() - started_;
    const std::size_t launches = item.head.time_samples.size();
    const auto past = [&](double time, std::size_t count) {
      return waited - kept_waiting > time * seconds_ && launches >= count * usual_launches;
    };
    std::size_t& most = most_launches_[item.info.suite];
    most = std::max(most, launches);
    if (judge::leans_to_alarm(item, policy)) {
      // To give up on an unconfirmed case would fail the command.
      return past(4, 4) && !has_note(judge::assess(item, policy).notes, NoteCode::unconfirmed);
    }
    if (has_slices_) return past(1, 2);
    // Where a program runs its own loops, its slow cases and its ordinary run may have used up the
    // time. Launches of the quick cases cost little and clear many, so they are still made. A real
    // change leaves more cases near the threshold, and they get more.
    const std::size_t enough = (saw_alarm_ ? 12 : 4) * usual_launches;
    return waited > seconds_ && launches > usual_launches && most >= enough;
  }

  void note_decided(const Case& item, const judge::Policy& policy) {
    saw_alarm_ = saw_alarm_ || judge::leans_to_alarm(item, policy);
  }

 private:
  double started_ = os::now();
  double seconds_ = 0;
  bool has_slices_ = false;
  bool saw_alarm_ = false;
  std::map<std::string, std::size_t> most_launches_;  ///< Of any case, by its suite.
};

}  // namespace

Side open_side(const std::string& role, const std::string& label, const Measuring& measuring,
               const Context& context) {
  programs::Sources sources = measuring.sources;
  sources.builder.tell = context.tell;
  return context.open_side(role, label, sources);
}

std::pair<Side, Side> open_sides(const std::string& base, const std::string& head,
                                 const Measuring& measuring, const Context& context) {
  if (const auto revision = programs::revision_in(head)) {
    Side{"head", head}.blamed([&] { revisions::find_commit(*revision); });
    const auto branch = revision == "." ? programs::revision_in(base) : std::nullopt;
    const auto fork =
        Side{"base", base}.blamed([&] { return branch ? revisions::fork_point(*branch) : branch; });
    std::pair sides{open_side("base", fork ? "git:" + *fork : base, measuring, context),
                    open_side("head", head, measuring, context)};
    sides.first.label = base;
    if (fork) sides.second.notes.push_back(note(NoteCode::merge_base, *fork, *branch));
    return sides;
  }
  Side first = open_side("head", head, measuring, context);
  return {open_side("base", base, measuring, context), std::move(first)};
}

std::set<std::string> declared_flat_names(const Side& side, const Renames& renames) {
  std::vector<Case> cases;
  for (const auto& program : side.programs) {
    if (!program->framework->flat_names) continue;
    for (const auto& family : program->catalog.families)
      cases.push_back({{program->name, family.name}});
  }
  renames.apply(cases);
  return flat_names_of(cases);
}

Experiment plan(const Side& head, const std::optional<Side>& base, const Measuring& measuring,
                const Renames& renames) {
  std::set<Path> names;
  const Metric metric = measuring.sources.settings.metric.value_or(Metric());
  for (const Side* side : {&head, base ? &*base : &head}) {
    for (const auto& program : side->programs) {
      names.insert(program->name);
      if (measuring.instructions && program->framework->runs_whole) {
        throw InputError(fmt::format("the instructions of {} cannot be counted; leave that out",
                                     program->framework->noun));
      }
      if (metric.is_real_time() || program->framework->has_metrics) continue;
      throw InputError(fmt::format("--metric {}: {} is {}, which gives only real_time", metric.name,
                                   program->name, program->framework->noun));
    }
  }
  if (measuring.sources.settings.prepare && !names.contains(programs::command_name)) {
    throw InputError(
        "--prepare is for shell commands; give sides such as 'cmd:make', or --command");
  }
  for (const Path suite : measuring.sources.suites) {
    if (names.contains(suite.filename()) || !(head.is_folder || (base && base->is_folder)))
      continue;
    throw InputError((base ? "--suite: neither side has " : "the build made no suite ") +
                     suite.string());
  }
  Selection selection = measuring.selection;
  selection.renames = renames;
  if (!base) return {head, base, selection, measuring.jobs};
  selection.renames.join_settings(declared_flat_names(*base, renames),
                                  declared_flat_names(head, renames));
  const auto [own_base, own_head] =
      programs::with_own_libraries(*base, head, sampling::rehearsal_of(selection));
  return {own_head, own_base, selection, measuring.jobs};
}

Run measure(const Experiment& experiment, judge::Policy policy, const Measuring& measuring,
            const Effort& effort, const Context& context) {
  policy.tests = judge::count_tests(experiment.cases(), policy, measuring.selection.shard.count);
  const Metric metric = measuring.sources.settings.metric.value_or(Metric());
  policy.higher_is_better = metric.higher_is_better;
  policy.is_of_time = metric.is_time();
  policy.cores = CPU_COUNT(&os::all_cores());
  if (!measuring.full) policy.identical = experiment.identical_suites();
  GiveUpRule give_up(experiment, measuring.window);
  const auto rule = [&](const Case& item, double kept_waiting) {
    if (item.head.time_samples.size() < effort.least_launches) return Contrasts::overhead;
    const Contrasts needed = judge::contrasts_needed(item, policy);
    if (needed == Contrasts::none) give_up.note_decided(item, policy);
    const bool gives_up = effort.gives_up && needed != Contrasts::none &&
                          give_up.applies_to(item, kept_waiting, policy);
    return gives_up ? Contrasts::none : needed;
  };
  sampling::TimeLimit limit{.each_suite = effort.suite_seconds, .each_case = effort.case_seconds};
  if (measuring.selection.nightly)
    limit.each_suite = std::max(limit.each_suite, nightly_suite_seconds);
  if (measuring.max_time) limit = {.total = *measuring.max_time};

  Run run = experiment.run(rule, limit, measuring.window, measuring.seed, context.hooks,
                           policy.identical);
  for (const std::string& suite : policy.identical)
    run.notes.push_back(note(NoteCode::identical, suite));
  run.metric = metric;
  if (!run.cases.empty() && run.count(NoteCode::no_metric) == run.cases.size())
    throw InputError("no case has the metric " + metric.name);
  if (measuring.instructions) count_instructions(experiment, run, context);
  judge::assess_all(run.cases, policy);
  return run;
}

}  // namespace tare::workflows
