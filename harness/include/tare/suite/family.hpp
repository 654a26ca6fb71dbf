// A family is one job done in several ways: a hand-written reference, and the variants that are
// timed against it. They share a fixture, which holds the data. The timed loop is here too.
#pragma once

#include <benchmark/benchmark.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tare/suite/axis.hpp"
#include "tare/suite/barrier.hpp"
#include "tare/suite/counter.hpp"
#include "tare/suite/output.hpp"
#include "tare/suite/stopwatch.hpp"

// For code that declares or checks a case. Optimising it for speed would take much of the build.
#define TARE_UNTIMED __attribute__((cold, noinline))

namespace tare::suite {

/// One run of a variant's loop.
struct Slice {
  void* fixture = nullptr;
  void (*restore)(void*) = nullptr;
  Stopwatch* stopwatch = nullptr;  ///< Without one, Google Benchmark times the whole loop.
  AllocationCount allocations;
  std::optional<double> result;
};

struct VariantDefinition {
  std::string name;
  bool starred = false;
  void (*loop)(benchmark::State&, Slice&) = nullptr;
  Output (*answer)(void*) = nullptr;
};

/// A family with its fixture's type erased. The hooks that a fixture lacks are null.
struct FamilyDefinition {
  std::string name;
  std::vector<Axis> axes;
  std::vector<VariantDefinition> variants;
  int version = 1;
  double tolerance = 0;
  Device* device = nullptr;

  std::shared_ptr<void> (*make)(const Point&) = nullptr;
  void (*reset)(void*) = nullptr;
  void (*restore)(void*) = nullptr;
  Output (*output)(void*) = nullptr;
  Output (*answer)(void*) = nullptr;
  double (*operations)(void*) = nullptr;
  double (*bytes)(void*) = nullptr;

  double absolute_tolerance = 0;  ///< Beside `tolerance`, which is relative.
  double (*flops)(void*) = nullptr;
  std::vector<detail::Counter> (*counters)(void*) = nullptr;
  bool is_cold = false;
};

namespace detail {

template <class Fixture, class Operation>
void timed_loop(benchmark::State& state, Slice& slice) {
  Fixture& fixture = *static_cast<Fixture*>(slice.fixture);
  const auto call = [&]() __attribute__((always_inline)) {
    if constexpr (std::is_void_v<std::invoke_result_t<Operation, Fixture&>>) {
      Operation{}(fixture);
    } else {
      slice.result = static_cast<double>(Operation{}(fixture));
    }
    keep(fixture);
  };
  if (slice.stopwatch == nullptr) {
    const AllocationCount before = host_allocations();
    for ([[maybe_unused]] auto iteration : state) call();
    slice.allocations.add(before, host_allocations());
    return;
  }
  for ([[maybe_unused]] auto iteration : state) {
    if (slice.restore != nullptr) {
      slice.restore(slice.fixture);
      slice.stopwatch->settle();
    }
    const AllocationCount before = slice.stopwatch->allocations();
    slice.stopwatch->start();
    call();
    state.SetIterationTime(slice.stopwatch->stop());
    slice.allocations.add(before, slice.stopwatch->allocations());
  }
}

enum class Role { reference, starred, plain };

[[noreturn]] inline void refuse(const FamilyDefinition& family, const char* reason) {
  throw std::invalid_argument(family.name + ": " + reason);
}

TARE_UNTIMED inline void add_variant(FamilyDefinition& family, std::string& name, Role role,
                                     void (*loop)(benchmark::State&, Slice&)) {
  if ((role == Role::reference) != family.variants.empty()) {
    refuse(family, "a family has one reference, declared before its variants");
  }
  family.variants.push_back({std::move(name), role == Role::starred, loop, nullptr});
}

/// Not a template, so that fixtures share one instance of the pointer's machinery.
TARE_UNTIMED inline std::shared_ptr<void> own(void* fixture, void (*destroy)(void*)) {
  return {fixture, destroy};
}

}  // namespace detail

/// Declares one job: its axes, then its reference, then its variants. Each is a lambda without
/// captures that takes the fixture and returns nothing or a number.
///
/// The fixture is built from a `const Point&`, or from nothing. It may have these members:
///
///     void reset();         before each check: set the inputs and poison the outputs
///     void restore();       before each call, untimed
///     Output output();      what a call changed; needed unless the lambdas return a number
///     Output answer();      a known answer, which the reference must give too
///     auto operations();    how many operations one call batches; 1 otherwise
///     auto bytes();         how many bytes one call reads and writes, for the bandwidth
///     auto flops();         how many floating-point operations one call makes, for the throughput
///     std::vector<Suite::Counter> counters();    after each check: figures of that call
template <class Fixture>
class Family {
 public:
  explicit Family(FamilyDefinition& definition) : family_(definition) {
    family_.make = [](const Point& point) -> std::shared_ptr<void> {
      const auto destroy = [](void* f) { std::default_delete<Fixture>()(&cast(f)); };
      if constexpr (requires { Fixture{point}; }) {
        return detail::own(new Fixture{point}, destroy);
      } else {
        return detail::own(new Fixture(), destroy);
      }
    };
    if constexpr (requires(Fixture& f) { f.reset(); }) {
      family_.reset = [](void* f) { cast(f).reset(); };
    }
    if constexpr (requires(Fixture& f) { f.restore(); }) {
      family_.restore = [](void* f) { cast(f).restore(); };
    }
    if constexpr (requires(Fixture& f) { f.output(); }) {
      family_.output = [](void* f) -> Output { return cast(f).output(); };
    }
    if constexpr (requires(Fixture& f) { f.answer(); }) {
      family_.answer = [](void* f) -> Output { return cast(f).answer(); };
    }
    if constexpr (requires(Fixture& f) { f.operations(); }) {
      family_.operations = [](void* f) { return static_cast<double>(cast(f).operations()); };
    }
    if constexpr (requires(Fixture& f) { f.bytes(); }) {
      family_.bytes = [](void* f) { return static_cast<double>(cast(f).bytes()); };
    }
    if constexpr (requires(Fixture& f) { static_cast<double>(f.flops()); }) {
      family_.flops = [](void* f) { return static_cast<double>(cast(f).flops()); };
    }
    if constexpr (requires(Fixture& f, std::vector<detail::Counter> all) { all = f.counters(); }) {
      family_.counters = [](void* f) -> std::vector<detail::Counter> { return cast(f).counters(); };
    }
  }

  Family& axis(Axis axis) {
    family_.axes.push_back(std::move(axis));
    return *this;
  }

  /// Raise it when the work changes, so that old baselines are not compared with it.
  Family& version(int version) {
    family_.version = version;
    return *this;
  }

  /// Lets numbers in the outputs differ by `absolute + relative * |expected|`.
  Family& tolerance(double relative, double absolute = 0) {
    if (!(relative >= 0 && absolute >= 0)) {
      detail::refuse(family_, "tolerance(relative, absolute) takes 0 or more, as in (1e-9, 1e-12)");
    }
    family_.tolerance = relative;
    family_.absolute_tolerance = absolute;
    return *this;
  }

  /// Empties the caches before each call, untimed.
  Family& cold() {
    family_.is_cold = true;
    return *this;
  }

  Family& on(Device& device) {
    family_.device = &device;
    return *this;
  }

  /// The best plain code for the job. Every variant is timed and checked against it.
  template <class Operation>
  Family& reference(std::string name, Operation) {
    return add<Operation>(name, Role::reference);
  }

  /// A variant that promises to cost nothing over the reference.
  template <class Operation>
  Family& starred(std::string name, Operation) {
    return add<Operation>(name, Role::starred);
  }

  template <class Operation>
  Family& variant(std::string name, Operation) {
    return add<Operation>(name, Role::plain);
  }

  /// Gives the variant just declared a known answer of its own: a lambda from fixture to Output.
  template <class Answer>
  Family& answering(Answer) {
    if (family_.variants.empty()) detail::refuse(family_, "answering() must follow a variant");
    family_.variants.back().answer = [](void* f) -> Output { return Answer{}(cast(f)); };
    return *this;
  }

 private:
  using Role = detail::Role;

  static Fixture& cast(void* fixture) { return *static_cast<Fixture*>(fixture); }

  template <class Operation>
  Family& add(std::string& name, Role role) {
    static_assert(std::is_empty_v<Operation> && std::is_default_constructible_v<Operation>,
                  "a variant is a lambda without captures: keep its state in the fixture");
    detail::add_variant(family_, name, role, &detail::timed_loop<Fixture, Operation>);
    return *this;
  }

  FamilyDefinition& family_;
};

}  // namespace tare::suite
