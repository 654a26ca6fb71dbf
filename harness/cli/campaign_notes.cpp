// What is to be said about a run as a whole.
#include <fmt/format.h>

#include <algorithm>

#include "cli/campaign.hpp"

namespace tare::cli {
namespace {

namespace fs = std::filesystem;

std::string shell_word(const std::string& word) {
  const char* const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
  if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

enum class Adopting { no, yes };

std::string recording_command(const Options& options, Adopting adopting) {
  std::string command = shell_word(options.program) + " baseline update";
  for (const std::string& suite : options.suites) command += " " + shell_word(suite);
  if (options.baseline) command += " --baseline " + shell_word(*options.baseline);
  if (options.baselines != Options().baselines) {
    command += " --baselines " + shell_word(options.baselines);
  }
  if (adopting == Adopting::yes) {
    if (options.budgets) command += " --budgets " + shell_word(*options.budgets);
    command += " --adopt-budgets --reason 'measured on this machine'";
  } else {
    command += " --reason 'first baseline on this machine'";
  }
  if (!options.arguments.empty()) command += " --";
  for (const std::string& argument : options.arguments) command += " " + shell_word(argument);
  return command;
}

/// A mistyped pattern would otherwise gate nothing, in silence.
std::vector<std::size_t> idle_rules(const std::vector<judge::Rule>& rules,
                                    const measure::Plan& plan) {
  std::vector<std::size_t> idle;
  for (std::size_t k = 0; k != rules.size(); ++k) {
    const auto matches = [&](const std::string& name) { return rules[k].pattern.matches(name); };
    if (rules[k].suite == plan.suite &&
        std::none_of(plan.names.begin(), plan.names.end(), matches)) {
      idle.push_back(k);
    }
  }
  return idle;
}

}  // namespace

void Campaign::add_notes(const judge::Policy& policy, Run& run) const {
  const auto add = [&](const Note& note) { run.note_once(note); };
  bool unrecorded = false;
  for (const Case& item : run.cases) {
    if (item.outcome != Outcome::measured) continue;
    if (const auto note = judge::baseline_note(policy, item.suite, item.machine)) {
      add(*note);
      unrecorded = true;
    }
  }
  const auto above = [](const Case& item) { return item.has_note("above-tight-budget"); };
  if (std::any_of(run.cases.begin(), run.cases.end(), above)) {
    add({"unmeasured-class",
         "Some starred variants miss a budget that was measured on other machine classes and does "
         "not gate on this one."});
    add({"how-to-adopt", "To record a baseline and budgets for this machine: " +
                             recording_command(options_, Adopting::yes)});
  } else if (unrecorded) {
    add({"how-to-record", "To record one: " + recording_command(options_, Adopting::no)});
  }
  if (!fs::exists(options_.budgets_file())) {
    add({"no-budgets", "No budgets apply: there is no " + options_.budgets_file().string() + "."});
  }
  judge::note_misspelt_suites(policy.rules, run);
  if (lacks_gpu_suite_) add({"no-gpu-suite", "The gpu suite was left out of this build."});
  for (std::size_t k = 0; k != plans_.size(); ++k) {
    const suite::DeviceStatus& device = targets_[k].catalog().device;
    if (!device.driver.empty()) run.gpu_driver = device.driver;
    if (!device.busy.empty()) add({"gpu-busy", "The GPU is busy with other work: " + device.busy});
    for (const std::size_t idle : idle_rules(policy.rules, plans_[k])) {
      add({"idle-rule", fmt::format("{}: rules[{}] matches no case of {}.",
                                    options_.budgets_file().string(), idle, plans_[k].suite)});
    }
    if (const auto note = targets_[k].copy_note()) add(*note);
  }
}

}  // namespace tare::cli
