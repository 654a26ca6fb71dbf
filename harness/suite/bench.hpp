// Carries out the driver's requests inside a suite. serve.cpp reads them and sends the replies.
#pragma once

#include <memory>
#include <optional>

#include "protocol/messages.hpp"
#include "tare/suite/family.hpp"

namespace tare::suite {

using detail::Counter;

/// A fixture that ran out of device memory half-way may not have freed the rest. In this process,
/// later cases could then be skipped for want of it.
struct SkipThatMayLeak : Skip {
  using Skip::Skip;
};

inline constexpr const char* too_little_memory = "too little device memory";

/// A family's fixture, built at one point, on which variants are checked and timed.
class Bench {
 public:
  /// With `cold`, the caches are emptied even if the family does not ask for that.
  Bench(const FamilyDefinition& family, const Point& point, bool cold = false);
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench();

  protocol::Workload workload() const;

  /// Runs the variant once, through the loop that is timed, and throws if its output is wrong.
  /// The reference is checked first.
  protocol::Checked check(std::size_t variant);

  /// A slice after which the device is found throttled is discarded, and run again after a pause.
  protocol::Timing time(std::size_t variant, std::int64_t iterations, bool lead_in);

  /// Makes one call, untimed, since following every block is slow.
  protocol::Peak peak(std::size_t variant);

 private:
  Slice new_slice();
  protocol::Timing time_once(std::size_t variant, std::int64_t iterations, bool lead_in);
  Output observe();
  std::vector<Counter> read_counters() const;
  std::optional<std::string> difference_after_a_call(std::size_t variant);

  const FamilyDefinition& family_;
  bool is_cold_;
  std::shared_ptr<void> fixture_;
  double checked_seconds_ = 0;  ///< Of the last call that was checked.
  std::optional<Output> reference_output_;
};

}  // namespace tare::suite
