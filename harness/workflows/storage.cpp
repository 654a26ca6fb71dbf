#include "workflows/storage.hpp"

#include <unistd.h>

#include "formats/baselines.hpp"
#include "formats/result_files.hpp"
#include "formats/rule_files.hpp"
#include "os/files.hpp"
#include "workflows/renaming.hpp"

namespace tare::workflows {

namespace fs = std::filesystem;

judge::Policy read_policy(const Judging& judging, judge::Against against,
                          const programs::Side* base) {
  judge::Policy policy{.against = against,
                       .threshold = judging.threshold,
                       .gate_time = judging.gate_time,
                       .same_toolchain = judging.same_toolchain};
  if (judging.budgets || fs::exists(judging.budgets_file())) {
    policy.rules = formats::read_budgets(judging.budgets_file());
  }
  const Path file = judging.accepted_file();
  if (against == judge::Against::history || (!judging.accepted && !fs::exists(file))) return policy;
  policy.accepted = formats::read_accepted(file);
  if (base == nullptr || !base->sources) return policy;
  const Path theirs = (*base->sources / fs::proximate(file)).lexically_normal();
  if (!fs::exists(theirs) || fs::equivalent(theirs, file)) return policy;
  for (const Acceptance& spent : base->blamed([&] { return formats::read_accepted(theirs); })) {
    const auto same = std::ranges::find(policy.accepted, spent.id, &Acceptance::id);
    if (same != policy.accepted.end()) policy.accepted.erase(same);
  }
  return policy;
}

std::vector<Baseline> read_baselines(const Judging& judging,
                                     const sampling::Experiment& experiment) {
  const auto& programs = experiment.head().programs;
  const Renames renames = read_renames(judging);
  std::vector<Baseline> baselines;
  if (!judging.baseline) {
    for (const auto& program : programs) {
      std::ranges::move(formats::read_baselines(judging.baselines, program->name, renames),
                        std::back_inserter(baselines));
    }
    return baselines;
  }
  const Run stored = formats::read_run(*judging.baseline);
  baselines = formats::baselines_in(stored, *judging.baseline, renames);
  // Two single suites are matched by their cases' names, whatever their files are called.
  if (programs.size() == 1 && stored.is_one_suite()) {
    for (Baseline& baseline : baselines) baseline.suite = programs.front()->name;
  }
  return baselines;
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

void store(Run& run, const std::optional<Path>& json, const Context& context,
           const std::optional<Path>& results) {
  std::string stamp = run.date;
  std::erase(stamp, ':');
  std::vector<Path> files;
  if (results) files.push_back(*results / fmt::format("{}-{}.json", stamp, getpid()));
  if (json) files.push_back(*json);
  // After a failure the gate has changed, so the files that are left are written anew.
  for (auto file = files.begin(); file != files.end();) {
    try {
      os::write_file(*file, formats::to_json(run));
      ++file;
    } catch (const InputError& error) {
      context.tell(std::string("tare: ") + error.what());
      run.gate = judge::refusal(error, run.gate.value());
      files.erase(file);
      file = files.begin();
    }
  }
  for (const Path& file : files) context.tell("Results: " + file.string());
}

}  // namespace tare::workflows
