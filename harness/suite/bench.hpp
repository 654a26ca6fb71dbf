// Carries out the driver's requests inside a suite. serve.cpp reads them and sends the replies.
#pragma once

#include <memory>
#include <optional>

#include "protocol/messages.hpp"
#include "tare/suite/family.hpp"

namespace tare::suite {

/// A family's fixture, built at one point, on which variants are checked and timed.
class Bench {
 public:
  Bench(const FamilyDefinition& family, const Point& point);
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench();

  protocol::Workload workload() const;

  /// Runs the variant once, through the loop that is timed, and throws if its output is wrong.
  /// The reference is checked first.
  void check(std::size_t variant);

  protocol::Timing time(std::size_t variant, std::int64_t iterations, bool lead_in);

 private:
  Slice new_slice();
  Output observe();

  const FamilyDefinition& family_;
  std::shared_ptr<void> fixture_;
  std::optional<Output> reference_output_;
};

}  // namespace tare::suite
