#include <fmt/format.h>

#include "judge/findings.hpp"

namespace tare::judge {
namespace {

/// A count that varies between calls, as a growing vector's does, depends on how many were made.
bool exceeds(const Allocations& a, const Allocations& b) {
  return a.count > b.count * (a.steady && b.steady ? 1 + 1e-9 : 2);
}

std::string describe(const Allocations& allocations) {
  return fmt::format("{:.6g} allocation{} ({:.6g} bytes) per operation", allocations.count,
                     allocations.count == 1 ? "" : "s", allocations.bytes);
}

std::string describe(const KernelField& field, int value) {
  if (field.fact == &KernelFacts::registers) return fmt::format("{} registers", value);
  if (field.fact == &KernelFacts::widest_store) {
    return fmt::format("its widest global store is {} bytes", value);
  }
  return fmt::format("{} bytes of {}", value, field.name);
}

/// Above 0 if `value` is worse than `other`.
double worsening(const KernelField& field, double value, double other) {
  return field.fact == &KernelFacts::widest_store ? other - value : value - other;
}

/// Registers are handed out in eights, so only those steps cost occupancy.
bool within_threshold(int registers, int other, double threshold) {
  const auto [fewer, more] = std::minmax(registers, other);
  return (fewer + 7) / 8 == (more + 7) / 8 || more <= fewer * (1 + threshold);
}

}  // namespace

void judge_counts(const Measurements& item, const Limits& limits, Findings& findings) {
  if (item.allocations && limits.allocations && item.allocations->count > *limits.allocations) {
    findings.push_back({Verdict::over_budget,
                        {"allocations-over-budget",
                         fmt::format("{}; the budget is {:g}", describe(*item.allocations),
                                     *limits.allocations)}});
  }
  if (!item.kernel) return;
  for (const KernelField& field : kernel_fields) {
    const int value = *item.kernel.*field.fact;
    const auto limit = limits.*field.limit;
    if (limit && worsening(field, value, *limit) > 0) {
      findings.push_back({Verdict::over_budget,
                          {"kernel-over-budget",
                           fmt::format("{}; the budget is {:g}", describe(field, value), *limit)}});
    }
  }
}

Note more_instructions(double now, double before) {
  return {"more-instructions",
          fmt::format("{} instructions per operation, from {}", amount(now), amount(before))};
}

void compare_instructions(const Measurements& item, const Measurements& base, Findings& findings) {
  if (!item.instructions || !base.instructions) return;
  if (*item.instructions <= *base.instructions * (1 + instruction_threshold)) return;
  findings.push_back(
      {Verdict::unchanged, more_instructions(*item.instructions, *base.instructions)});
}

void compare_counts(const Measurements& item, const Measurements& base, const char* base_noun,
                    double threshold, Findings& findings) {
  if (item.allocations && base.allocations) {
    const bool more = exceeds(*item.allocations, *base.allocations);
    if (more || exceeds(*base.allocations, *item.allocations)) {
      findings.push_back({more ? Verdict::regressed : Verdict::improved,
                          {more ? "more-allocations" : "fewer-allocations",
                           fmt::format("{}; the {} has {:.6g}", describe(*item.allocations),
                                       base_noun, base.allocations->count)}});
    }
  }
  if (!item.kernel || !base.kernel) return;
  for (const KernelField& field : kernel_fields) {
    const int value = *item.kernel.*field.fact;
    const int before = *base.kernel.*field.fact;
    const bool is_registers = field.fact == &KernelFacts::registers;
    if (value == before || (is_registers && within_threshold(value, before, threshold))) continue;
    const bool worse = worsening(field, value, before) > 0;
    findings.push_back(
        {worse ? Verdict::regressed : Verdict::improved,
         {worse ? "kernel-worse" : "kernel-better",
          fmt::format("{}; the {} has {}", describe(field, value), base_noun, before)}});
  }
}

}  // namespace tare::judge
