// The only writer of samples: it turns a measurer's results into a case's observations.
#pragma once

#include "sampling/method_check.hpp"

namespace tare::sampling {

/// What is kept about a case while it is measured, beside its observations.
struct Ledger {
  /// Each launch's value of each count or counter, by its name.
  using Values = std::map<std::string, std::vector<double>>;

  MethodCheck check = MethodCheck();
  std::array<Values, 2> counts = {};  ///< The head's, and the base's.
  std::array<Values, 2> counters = {};
  /// The launches in which the base had workers, less the others. A thread that only wakes now and
  /// then is none that the head could lose.
  int lead_of_workers = 0;
};

/// The launch that a result came from.
struct Origin {
  programs::Purpose purpose = programs::Purpose::sample;
  Method method = Method::brief;
  double seconds = 0;  ///< Of its loops or windows.
};

void record(Case& item, Ledger& ledger, const programs::Result& result, const Origin& origin,
            const Metric& metric);

/// Lets the method's check weigh what it has. If brief samples turn out to mislead, the case drops
/// them and gets another method.
void settle_method(Case& item, Ledger& ledger, const Metric& metric);

/// Sums up the samples, and says in notes how they were taken. A case that never got one is
/// skipped with the note `why`, or without that passes as it is.
void conclude(Case& item, Ledger& ledger, const Metric& metric, bool is_sliced,
              const std::optional<Note>& why);

}  // namespace tare::sampling
