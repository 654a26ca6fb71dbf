#include "workflows/measuring.hpp"

#include <fmt/ranges.h>

#include "causes/object_file.hpp"
#include "judge/assess.hpp"
#include "os/interrupt.hpp"
#include "programs/command.hpp"
#include "programs/own_libraries.hpp"
#include "sampling/rehearsal.hpp"
#include "workflows/counting.hpp"
#include "workflows/own_sources.hpp"

namespace tare::workflows {
namespace {

sampling::Rules limits_for(const Experiment& experiment, const Measuring& measuring,
                           const Effort& effort) {
  const auto cases = static_cast<double>(experiment.cases().size());
  // Checking a case takes a few windows, and timing it by them takes a few for each launch.
  const bool is_thorough = experiment.is_paired() || measuring.selection.nightly;
  const double usual = is_thorough ? tuning::full_window : tuning::short_window;
  sampling::Rules rules{.assess = {}, .window = measuring.window.value_or(usual)};
  const double windows = 2 * usual_launches * std::max(0.0, rules.window - usual);
  if (effort.has_time_limit) {
    rules.seconds = std::max(tuning::least_time_limit, cases * tuning::time_limit_of_a_case) +
                    (cases + usual_launches) * windows;
  }
  if (measuring.selection.nightly) {
    const auto programs = static_cast<double>(experiment.head().programs.size());
    rules.seconds = std::max(rules.seconds, programs * tuning::least_time_limit);
  }
  rules.seconds = measuring.max_time.value_or(rules.seconds);
  if (!effort.is_patient.value_or(measuring.max_time || measuring.selection.nightly))
    rules.patience = std::max(tuning::patience, tuning::shared_patience / cases) + windows;
  return rules;
}

/// Each once, whatever its template arguments, and with its place in the source if that is known.
std::vector<Frame> of_users_own(const std::vector<changes::Function>& functions, const Path& root) {
  causes::ObjectFiles files;
  std::vector<Frame> own;
  std::set<std::pair<std::string, std::string>> seen;
  for (const changes::Function& each : functions) {
    const Frame& found = files[each.file.native()].steps_at(each.address).back().frame;
    const Frame frame{causes::short_name(each.name), found.file, found.line};
    if (causes::owner_of(frame) <= causes::Owner::shipped_case &&
        seen.emplace(frame.function, frame.file).second)
      own.push_back(frame);
  }
  causes::name_files_from(root, own);
  return own;
}

/// The words of one command that the other lacks, in quotes.
std::string words_beyond(const std::string& one, const std::string& other) {
  std::vector<std::string> words = revisions::split(one, ' ');
  for (const std::string& word : revisions::split(other, ' ')) {
    if (const auto same = std::ranges::find(words, word); same != words.end()) words.erase(same);
  }
  return words.empty() ? "nothing more" : fmt::format("`{}`", fmt::join(words, " "));
}

}  // namespace

Side open_side(const std::string& role, const std::string& label, const Measuring& measuring,
               const Context& context) {
  programs::Sources sources = measuring.sources;
  sources.builder.tell = context.tell;
  return context.open_side(role, label, sources);
}

std::pair<Side, Side> open_sides(const TwoBuilds& request, const Context& context) {
  const std::string& head = request.head;
  const std::string base =
      !request.base.empty()
          ? request.base
          : "git:" + (request.branch.empty() ? revisions::main_branch() : request.branch);
  const auto revision = programs::revision_in(head);
  const revisions::Builder& builder = request.measuring.sources.builder;
  if (!programs::revision_in(base) && request.base_build)
    throw InputError("--base-build needs a base such as git:main");
  const auto is_heads = [](const std::string& taken) { return taken.find(':') == taken.npos; };
  if (programs::revision_in(base) && !revision && std::ranges::any_of(builder.taken, is_heads))
    throw InputError("--take PATH needs a head such as git:.; or give REV:PATH");
  Measuring measuring = request.measuring;
  measuring.sources.builder.head = revision.value_or("");
  Measuring of_base = measuring;
  of_base.sources.builder.command = request.base_build.value_or(builder.command);
  if (!revision) {
    Side first = open_side("head", head, measuring, context);
    return {open_side("base", base, of_base, context), std::move(first)};
  }
  Side{"head", head}.blamed([&] { revisions::find_commit(*revision); });
  const auto branch = revision == "." ? programs::revision_in(base) : std::nullopt;
  const auto fork =
      Side{"base", base}.blamed([&] { return branch ? revisions::fork_point(*branch) : branch; });
  std::pair sides{open_side("base", fork ? "git:" + *fork : base, of_base, context),
                  open_side("head", head, measuring, context)};
  sides.first.label = base;
  Notes& notes = sides.second.notes;
  if (fork) notes.push_back(note(NoteCode::merge_base, *fork, *branch));
  if (sides.first.has_taken)
    notes.push_back(note(NoteCode::taken, fmt::to_string(fmt::join(builder.taken, ", "))));
  if (of_base.sources.builder.command != builder.command) {
    notes.push_back(note(NoteCode::other_build, words_beyond(*request.base_build, builder.command),
                         words_beyond(builder.command, *request.base_build)));
  }
  return sides;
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
                const judge::Policy& policy) {
  const Renames& renames = policy.renames;
  std::set<Path> names;
  const Metric metric = measuring.sources.settings.metric.value_or(Metric());
  for (const Side* side : {&head, base ? &*base : &head}) {
    for (const auto& program : side->programs) {
      names.insert(program->name);
      if (measuring.instructions && program->framework->runs_whole) {
        throw InputError(fmt::format("the instructions of {} cannot be counted; leave that out",
                                     program->framework->noun));
      }
      if (measuring.selection.cold && !program->framework->sliced) {
        throw InputError(fmt::format("--cold is for tare suites, and {} is {}", program->name,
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
  for (const std::string& suite : (head.is_folder || !base ? head : *base).absent_suites) {
    if (names.contains(Path(suite).filename()) ||
        (base && base->is_folder && !base->absent_suites.contains(suite)))
      continue;
    throw InputError((base ? "--suite: neither side has " : "the build made no suite ") + suite);
  }
  Selection selection = measuring.selection;
  selection.renames = renames;
  selection.rules = policy.rules;
  if (!base) return {head, base, selection, measuring.jobs};
  selection.renames.join_settings(declared_flat_names(*base, renames),
                                  declared_flat_names(head, renames));
  const auto [own_base, own_head] =
      programs::with_own_libraries(*base, head, sampling::rehearsal_of(selection));
  return {own_head, own_base, selection, measuring.jobs};
}

Run measure(Experiment experiment, judge::Policy policy, const Measuring& measuring,
            const Effort& effort, const Context& context) {
  const Metric metric = measuring.sources.settings.metric.value_or(Metric());
  metric.require_direction();
  policy.higher_is_better = metric.higher_is_better;
  policy.is_of_time = metric.is_time();
  policy.cores = CPU_COUNT(&os::all_cores());
  sampling::Rules rules = limits_for(experiment, measuring, effort);
  rules.assess = [&](const Case& item) {
    Assessment result = judge::assess(item, policy);
    if (item.head.time_samples.size() < effort.least_launches) {
      result.need.urgency = std::max(result.need.urgency, Urgency::doubt);
      result.need.contrasts = Contrasts::overhead;
    }
    return result;
  };
  sampling::Hooks hooks = context.hooks;
  if (!effort.tells_of_regressions) hooks.regressed = {};

  const double started = hooks.clock.now();
  sampling::Findings findings;
  try {
    findings = experiment.find_touched(rules.seconds * tuning::share_for_rehearsal, !measuring.full,
                                       hooks);
  } catch (const os::Interrupted&) {  // NOLINT(bugprone-empty-catch): the run will end at once.
  }
  rules.seconds_used = hooks.clock.now() - started;
  policy.tests = judge::count_tests(experiment.cases(), policy, measuring.selection.shard.count);

  Run run = experiment.run(rules, measuring.seed, hooks);
  std::ranges::copy(findings.notes, std::back_inserter(run.notes));
  run.metric = metric;
  if (!run.cases.empty() && run.count(NoteCode::no_metric) == run.cases.size())
    throw InputError("no case has the metric " + metric.name);
  try {
    run.unexecuted = of_users_own(findings.unexecuted, experiment.head().sources.value_or(""));
    note_own_sources(findings, experiment, run);
    if (measuring.instructions) count_instructions(experiment, run, context);
  } catch (const os::Interrupted&) {
    run.complete = false;  // What was measured is kept.
  }
  judge::assess_all(run.cases, policy);
  return run;
}

}  // namespace tare::workflows
