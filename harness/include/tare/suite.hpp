// What a suite includes. A suite is an executable that declares families of cases, and times them
// when the driver asks. docs/suites.md shows how to write one.
#pragma once

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "tare/suite/family.hpp"
#include "tare/suite/kernel_record.hpp"

namespace tare::suite {

/// The families of one executable.
class Suite {
 public:
  using Counter = detail::Counter;
  using Worse = detail::Worse;

  /// Starts a family. Declare a name several times to span an axis that is fixed at compile time,
  /// such as a rank or an element type.
  template <class Fixture>
  Family<Fixture> family(std::string name) {
    FamilyDefinition& definition = families_.emplace_back();
    definition.name = std::move(name);
    return Family<Fixture>(definition);
  }

  const std::deque<FamilyDefinition>& families() const { return families_; }

 private:
  std::deque<FamilyDefinition> families_;
};

/// The suite's author defines this, and `tare::suite` supplies `main`.
void declare(Suite& suite);

/// The body of that `main`.
int serve(int argc, char** argv, const char* compiler, const char* flags);

namespace detail {

/// Runs a variant's loop `iterations` times under Google Benchmark, and returns the timed seconds.
/// `lead_in` iterations come directly before, and are neither timed nor counted. It is defined
/// beside that `main`.
double run_loop(const VariantDefinition& variant, Slice& slice, std::int64_t iterations,
                std::int64_t lead_in = 0);

}  // namespace detail

}  // namespace tare::suite
