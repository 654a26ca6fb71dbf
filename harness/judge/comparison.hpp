#pragma once

#include "formats/benchmark_file.hpp"
#include "judge/findings.hpp"
#include "judge/verdict.hpp"
#include "sampling/sampler.hpp"

// Verdicts on a head against a base: paired, from two live builds, or unpaired, from two runs.
namespace tare::judge {

inline constexpr double paired_threshold = 0.03;

/// The threshold of a paired comparison of this case.
double paired_threshold_for(const Case& item, const Policy& policy);

/// How many tests of this case share the false-alarm budget of a paired comparison.
std::size_t paired_tests(const Case& item, const Policy& policy);

enum class Look { interim, last };

/// A case that was sampled beside its base, or alone for want of one, with its verdict.
Case judged_paired(Case item, const Policy& policy, Look look = Look::last);

/// What could still alter that verdict.
measure::Need paired_need(const Case& item, const Policy& policy);

/// Whether the median of its samples lies past its threshold or its budget.
bool leans_to_alarm(const Case& item, const Policy& policy);

/// The head's cases, and those that it lacks, judged against a base that was measured at another
/// time. Two single suites are matched by name.
std::vector<Case> judged_unpaired(Run base, Run head, const results::Metric& metric, Policy policy);

/// A case of the base that the head does not have.
Case judged_missing(const Case& gone, const std::string& suite, const Policy& policy);

// What the two kinds share.

/// Sets the case's `change`, and adds what it and the counts support, after acceptances.
void judge_against_base(Case& item, const std::optional<Evidence>& change, Basis basis,
                        double threshold, const Policy& policy, Findings& findings);

/// A budget counts against the head only where the base is shown to have kept it.
void judge_budget_against_base(Case& item, const std::optional<Evidence>& overhead,
                               const std::optional<Evidence>& base_overhead, const Policy& policy,
                               Findings& findings);

/// A head that failed or skipped. The note `no-longer-measured` marks a skip that is new.
void judge_unmeasured_head(Case& item, const Policy& policy);

}  // namespace tare::judge
