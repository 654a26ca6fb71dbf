#include "judge/policy.hpp"

namespace tare::judge {
namespace {

/// Whether `named` is `compiler`, or its major version alone: "nvcc 13" covers "nvcc 13.1".
bool covers_compiler(const std::string& named, const std::string& compiler) {
  return named == compiler || compiler.starts_with(named + '.');
}

bool gates_on(const Rule& rule, const MachineClass& machine) {
  const auto includes_it = [&](MachineClass named) {
    if (covers_compiler(named.compiler, machine.compiler)) named.compiler.clear();
    return std::ranges::all_of(machine_fields, [&](const auto& field) {
      return (named.*field.second).empty() || named.*field.second == machine.*field.second;
    });
  };
  return rule.machines.empty() || std::ranges::any_of(rule.machines, includes_it);
}

/// `rules` are those that cover a case, in the order of their file.
std::optional<double> overhead_elsewhere(const std::vector<const Rule*>& rules,
                                         const MachineClass& here) {
  std::map<MachineClass, std::optional<double>> by_class;
  for (std::size_t k = rules.size(); k-- != 0;) {
    const Rule& rule = *rules[k];
    if (!rule.named.contains("overhead")) continue;
    if (rule.machines.empty()) break;  // It overrides every earlier rule, on every class.
    if (gates_on(rule, here)) return std::nullopt;
    for (const MachineClass& other : rule.machines)
      by_class.emplace(other, rule.terms.limits.overhead);
  }
  std::optional<double> lowest;
  for (const auto& [other, limit] : by_class) {
    if (limit && (!lowest || *limit < *lowest)) lowest = limit;
  }
  return lowest;
}

/// Takes only the limits on what this kind of case measures.
void apply(const Rule& rule, const CaseInfo& info, Terms& terms) {
  const auto names = [&](const std::string& term) { return rule.named.contains(term); };
  const Limits& limits = rule.terms.limits;
  if (names("overhead") && !info.reference && !info.kernel) terms.limits.overhead = limits.overhead;
  for (const CountedMetric& count : counted_metrics()) {
    const std::string& name = count.metric.name;
    const auto take = [&](const Counts& from, Counts& into) {
      into.erase(name);
      if (from.contains(name)) into[name] = from.at(name);
    };
    if (count.of_kernel == info.kernel && names(name)) take(limits.counts, terms.limits.counts);
    if (count.of_memory && names(count.threshold_key()))
      take(rule.terms.memory_thresholds, terms.memory_thresholds);
  }
  if (names("threshold")) terms.threshold = terms.paired_threshold = rule.terms.threshold;
  if (names("paired_threshold")) terms.paired_threshold = rule.terms.paired_threshold;
  if (names("overhead") || names("provisional")) terms.provisional = rule.terms.provisional;
}

/// 0 if the baseline is of another kind (CPU, GPU or compiled kernels), and highest if it is exact.
int closeness(const MachineClass& stored, const MachineClass& machine) {
  if (stored.cpu.empty() != machine.cpu.empty() || stored.gpu.empty() != machine.gpu.empty())
    return 0;
  return 1 + 4 * int{stored.same_hardware(machine)} + 2 * int{stored.compiler == machine.compiler} +
         int{stored.flags == machine.flags};
}

/// Each release of nvcc makes other code, so kernels borrow no other release's baseline. One that
/// names only a major version serves until the suite has one for a release of that version.
bool serves_kernels(const Baseline& baseline, const MachineClass& machine, const Policy& policy) {
  const auto names_minor = [&](const Baseline& other) {
    return other.suite == baseline.suite && other.machine.is_of_kernels() &&
           other.machine.compiler.starts_with(baseline.machine.compiler + '.');
  };
  return baseline.machine.compiler == machine.compiler ||
         (covers_compiler(baseline.machine.compiler, machine.compiler) &&
          std::ranges::none_of(policy.baselines, names_minor));
}

}  // namespace

Terms terms_for(const std::vector<Rule>& rules, const CaseInfo& info) {
  Terms terms;
  std::vector<const Rule*> covering;
  for (const Rule& rule : rules) {
    if (rule.starred.value_or(info.starred) != info.starred || !rule.scope.covers(info)) continue;
    covering.push_back(&rule);
    if (gates_on(rule, info.machine)) apply(rule, info, terms);
  }
  if (!info.reference && !info.kernel)
    terms.overhead_elsewhere = overhead_elsewhere(covering, info.machine);
  return terms;
}

double threshold_for(const CaseInfo& info, Basis basis, const Policy& policy) {
  if (policy.threshold) return *policy.threshold;
  const Terms terms = terms_for(policy.rules, info);
  if (basis == Basis::paired) return terms.paired_threshold.value_or(info.kernel ? 0.1 : 0.03);
  if (policy.against == Against::history) return terms.threshold.value_or(0.03);
  // A ratio between two different loops drifts with the load on the machine.
  const bool drifts = basis == Basis::overhead && !info.starred && !info.kernel;
  return terms.threshold.value_or(drifts ? 1.0 : 0.1);
}

std::size_t count_tests(const std::vector<Case>& cases, const Policy& policy, int shards) {
  std::size_t tests = 0;
  for (const Case& item : cases) {
    // An untouched case would have to seem twice as slow in most launches, which noise cannot do.
    if (!item.head.measured() || item.info.kernel || item.touch == Touch::untouched) continue;
    const std::size_t times = item.info.machine.gpu.empty() ? 1 : 2;  // A GPU case has the host's.
    if (policy.against == Against::paired) {
      tests +=
          (item.base ? times : 0) + (terms_for(policy.rules, item.info).limits.overhead ? 1 : 0);
    } else if (!item.info.reference || policy.gate_time) {
      tests += times;
    }
  }
  return std::max<std::size_t>(tests, 1) * static_cast<std::size_t>(shards);
}

const Baseline* closest(const Policy& policy, const std::string& suite,
                        const MachineClass& machine) {
  const auto fit = [&](const Baseline& each) {
    const bool serves =
        each.suite == suite && (!machine.is_of_kernels() || serves_kernels(each, machine, policy));
    return serves ? closeness(each.machine, machine) : 0;
  };
  const auto best = std::ranges::max_element(policy.baselines, {}, fit);
  return best == policy.baselines.end() || fit(*best) == 0 ? nullptr : &*best;
}

bool is_comparable(const Baseline& baseline, const MachineClass& machine, const Policy& policy) {
  return policy.same_toolchain ? baseline.machine == machine
                               : baseline.machine.same_hardware(machine);
}

std::optional<Note> baseline_note(const Policy& policy, const std::string& suite,
                                  const MachineClass& machine) {
  const Baseline* baseline = closest(policy, suite, machine);
  if (baseline == nullptr) {
    return note(NoteCode::no_baseline, suite,
                machine.is_of_kernels()
                    ? "compiler (" + machine.compiler + "), so only budgets gate its kernels."
                    : "machine, so only budgets gate.");
  }
  const auto& [cpu, gpu, compiler, flags] = baseline->machine;
  if (!is_comparable(*baseline, machine, policy)) {
    const bool here = baseline->machine.same_hardware(machine);
    return note(
        NoteCode::no_baseline, suite,
        fmt::format("{}. Budgets gate as usual; the baseline from {} gates allocations only.",
                    here ? "toolchain" : "machine",
                    here ? compiler + " " + flags : cpu + (gpu.empty() ? "" : " with ") + gpu));
  }
  if (baseline->machine == machine) return std::nullopt;
  return Note{NoteCode::other_toolchain,
              fmt::format("{}: compared with a baseline from another toolchain ({} {}; now {} {}).",
                          suite, compiler, flags, machine.compiler, machine.flags)};
}

}  // namespace tare::judge
