#include "workflows/rules.hpp"

#include "formats/baselines.hpp"
#include "formats/result_files.hpp"
#include "formats/rule_files.hpp"
#include "model/references.hpp"
#include "workflows/measuring.hpp"

namespace tare::workflows {

namespace fs = std::filesystem;

judge::Policy read_policy(const Judging& judging, judge::Against against,
                          const programs::Side* base) {
  judge::Policy policy{.against = against,
                       .rules = read_rules(judging),
                       .renames = read_renames(judging),
                       .threshold = judging.threshold,
                       .gate_time = judging.gate_time,
                       .same_toolchain = judging.same_toolchain};
  const Path file = judging.accepted_file();
  if (against == judge::Against::history || (!judging.accepted && !fs::exists(file))) return policy;
  policy.accepted = formats::read_accepted(file);
  if (base == nullptr || !base->sources) return policy;
  const Path theirs = (*base->sources / fs::proximate(file, base->original)).lexically_normal();
  if (!fs::exists(theirs) || fs::equivalent(theirs, file)) return policy;
  for (const Acceptance& spent : base->blamed([&] { return formats::read_accepted(theirs); })) {
    const auto same = std::ranges::find(policy.accepted, spent.id, &Acceptance::id);
    if (same != policy.accepted.end()) policy.accepted.erase(same);
  }
  return policy;
}

std::vector<Rule> read_rules(const Judging& judging) {
  if (!judging.budgets && !fs::exists(judging.budgets_file())) return {};
  return formats::read_budgets(judging.budgets_file());
}

Notes suggested_references(const sampling::Experiment& experiment, const Judging& judging) {
  constexpr std::size_t most = 5;
  Notes notes;
  for (const auto& [suite, none] : experiment.suites()) {
    if (!suite.program->framework->flat_names ||
        !std::ranges::all_of(suite.cases, [](const Case& item) { return item.info.alone; }))
      continue;
    for (Rule& rule : likely_references(suite.names)) {
      rule.scope.suite = suite.program->name;
      if (notes.size() == most) break;
      notes.push_back(note(NoteCode::maybe_reference, judging.budgets_file().string(),
                           formats::reference_to_json(rule)));
    }
  }
  return notes;
}

Renames read_renames(const Judging& judging) {
  const Path file = judging.renamed_file();
  return std::filesystem::exists(file) ? formats::read_renames(file) : Renames();
}

std::vector<Baseline> baselines_of(const std::set<std::string>& suites, const Judging& judging,
                                   const Renames& renames) {
  std::vector<Baseline> baselines;
  for (const std::string& suite : suites) {
    std::ranges::move(formats::read_baselines(judging.baselines, suite, renames),
                      std::back_inserter(baselines));
  }
  return baselines;
}

std::vector<Baseline> read_baselines(const Judging& judging, const sampling::Experiment& experiment,
                                     const Renames& renames) {
  const auto& programs = experiment.head().programs;
  std::set<std::string> suites;
  for (const auto& program : programs) suites.insert(program->name);
  std::vector<Baseline> baselines;
  if (judging.baseline) {
    const Run stored = formats::read_run(*judging.baseline);
    baselines = formats::baselines_in(stored, *judging.baseline, renames);
    // Two single suites are matched by their cases' names, whatever their files are called.
    if (programs.size() == 1 && stored.is_one_suite()) {
      for (Baseline& baseline : baselines) baseline.suite = programs.front()->name;
    }
  } else {
    baselines = baselines_of(suites, judging, renames);
  }
  follow_suffixes(baselines, declared_flat_names(experiment.head(), renames));
  return baselines;
}

void follow_suffixes(std::vector<Baseline>& baselines, const std::set<std::string>& names) {
  for (Baseline& baseline : baselines) {
    std::set<std::string> stored;
    for (const auto& [name, entry] : baseline.cases) stored.insert(name);
    Renames suffixes;
    suffixes.join_settings(stored, names);
    for (const Rename& each : suffixes.entries) {
      Case entry = baseline.cases.extract(each.from).mapped();
      rename(entry.info, each.to);
      baseline.cases[each.to] = entry;
    }
  }
}

void note_misspelt_suites(const std::vector<Rule>& rules, Run& run) {
  std::set<std::string> suites;
  for (const Case& item : run.cases) suites.insert(item.info.suite);
  for (const Rule& rule : rules) {
    const auto& named = rule.scope.suite;
    for (const std::string& suite : suites) {
      if (!named || suites.contains(*named) || bare_letters(*named) != bare_letters(suite))
        continue;
      add_once(run.notes, {NoteCode::idle_rule,
                           fmt::format("The budgets for '{}' do not apply to the suite '{}'.",
                                       *named, suite)});
    }
  }
}

}  // namespace tare::workflows
