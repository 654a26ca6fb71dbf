// A `Program` that runs nothing and makes its timings up, for the tests of verdicts and workflows.
#pragma once

#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <numeric>
#include <random>

#include "formats/baselines.hpp"
#include "judge/assess.hpp"
#include "workflows/measuring.hpp"

namespace tare::testing {

/// The fake clock. Only fake programs and pauses advance it.
inline double fake_now = 0;

/// Whether a verdict is `unchanged` or `not-slower`, between which noise may choose.
inline bool is_cleared(const Case& item) { return tare::is_cleared(item.verdict()); }

/// A seeded measurer on a hostile machine: its speed wanders by half, slices get preempted, and
/// each launch has a bias of its own for each variant.
struct FakeSuite {
  struct Variant {
    double overhead = 1;
    std::uint64_t allocations = 0;
    bool crashes = false;
  };

  /// It favours the launch that was last checked, or last ran twice in a row, until a lead-in.
  struct SharedCache {
    double gain = 1;
    const void* owner = nullptr;
    const void* last = nullptr;
  };

  /// From the number of calls since the fixture was built, the time that slow ones have added to
  /// them, in calls.
  using SlowCalls = std::function<double(double calls)>;

  /// One family: a reference and a starred variant at each point.
  explicit FakeSuite(std::size_t points, unsigned seed = 1) : variants(points), random(seed) {}

  protocol::Catalog catalog() const {
    std::vector<std::int64_t> numbers(variants.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    const protocol::FamilyEntry family{"job",
                                       version,
                                       contexts != nullptr,
                                       {suite::numbers("n", numbers)},
                                       {{"raw", false}, {"view", true}}};
    suite::DeviceStatus status;
    status.exclusive = contexts != nullptr;
    return {.compiler = compiler,
            .flags = "-O3",
            .families = {family},
            .device = status,
            .kernels = {},
            .reports_peak = bool(bytes_of_call)};
  }

  class Launch final : public programs::Launch {
   public:
    explicit Launch(FakeSuite& suite) : suite_(suite) {
      ++suite_.launches;
      fake_now += suite_.start_seconds;
    }

    protocol::Workload open(std::size_t, const Coordinates& point) override {
      if (suite_.contexts && !context_) {
        if (!suite_.contexts->expired()) throw std::logic_error("two contexts on an exclusive GPU");
        *suite_.contexts = context_ = std::make_shared<bool>();
      }
      fake_now += suite_.set_up_seconds;
      variant_ = suite_.variants.at(std::get<std::int64_t>(point[0].second));
      bias_ = std::exp(suite_.launch_noise * suite_.normal());
      placement_ =
          suite_.slow_launches > 0 && suite_.random() % suite_.slow_launches == 0 ? 1.3 : 1;
      if (suite_.unlucky != 1 && suite_.random() % 5 != 0) bias_ *= suite_.unlucky;
      for (std::size_t k = 0; k != 2 && suite_.host_seconds[0] > 0; ++k)
        host_seconds_.at(k) = suite_.host_seconds.at(k) * std::exp(0.15 * suite_.normal());
      checked_ = {};
      calls_ = {};
      allocating_calls_ = 0;
      return {};
    }
    protocol::Checked check(std::size_t variant) override {
      if (variant == 1 && variant_.crashes) throw programs::ProgramError(NoteCode::crash, "boom");
      checked_.at(variant) = true;
      suite_.cache->owner = suite_.cache->last = this;
      return {};
    }
    protocol::Timing slice(std::size_t variant, std::int64_t iterations,
                           programs::Start start) override {
      if (std::exchange(suite_.cache->last, this) == this) suite_.cache->owner = this;
      if (start == programs::Start::warm) suite_.cache->owner = suite_.cache->last = nullptr;
      if (!checked_.at(variant)) throw std::logic_error("timed before it was checked");
      *suite_.load = 0.995 * *suite_.load + suite_.load_step * suite_.normal();
      const bool stalled = variant == 1 && suite_.stalls-- > 0;
      const double preempted = stalled || suite_.random() % 20 == 0 ? 5 : 1;
      const double took = (suite_.cold_start + suite_.seconds * work_of(variant, iterations)) *
                          placement_ * (suite_.cache->owner == this ? suite_.cache->gain : 1) *
                          std::exp(*suite_.load + 0.01 * suite_.normal()) *
                          (variant == 1 ? variant_.overhead * bias_ : 1);
      suite::AllocationCount made{variant * variant_.allocations * iterations, 0};
      for (std::int64_t k = 0; suite_.bytes_of_call && k != iterations; ++k) {
        const std::uint64_t size = peak(variant).bytes;
        made.add({}, {size == 0 ? 0U : 1U, size});
      }
      fake_now += took * preempted;
      return {took * preempted, took * preempted, made, took * (preempted - 1),
              host_seconds_.at(variant) * static_cast<double>(iterations) * preempted};
    }
    protocol::Peak peak(std::size_t variant) override {
      if (variant == 0) return {};
      return {static_cast<std::uint64_t>(suite_.bytes_of_call(allocating_calls_++, suite_.random))};
    }
    void close() override {}

   private:
    double work_of(std::size_t variant, std::int64_t iterations) {
      const double before = calls_.at(variant);
      const double after = calls_.at(variant) += static_cast<double>(iterations);
      if (variant == 1) suite_.most_calls = std::max(suite_.most_calls, after);
      const SlowCalls& slow = suite_.slow_calls.at(variant);
      return after - before + (slow ? slow(after) - slow(before) : 0);
    }

    FakeSuite& suite_;
    std::shared_ptr<bool> context_;
    Variant variant_;
    std::array<double, 2> calls_{};
    std::array<double, 2> host_seconds_{};
    std::uint64_t allocating_calls_ = 0;
    double bias_ = 1;
    double placement_ = 1;
    std::array<bool, 2> checked_{};
  };

  class Program final : public programs::Program {
   public:
    explicit Program(FakeSuite& suite) : suite_(suite) {
      static constexpr programs::Framework fake{.noun = "a fake", .sliced = true};
      name = suite.name;
      framework = &fake;
      catalog = suite.catalog();
    }
    std::unique_ptr<programs::Launch> launch(const os::Invocation*) override {
      return std::make_unique<Launch>(suite_);
    }
    bool is_identical_to(const programs::Program& other) const override {
      return !suite_.bytes.empty() &&
             suite_.bytes == dynamic_cast<const Program&>(other).suite_.bytes;
    }

   private:
    FakeSuite& suite_;
  };

  /// The suite as one side of an experiment. From now on, this machine has its `cpu`.
  programs::Side side(const std::string& role = "head", const std::string& label = "fake") {
    setenv("TARE_CPU", cpu.c_str(), 1);
    return {.role = role,
            .label = label,
            .programs = {std::make_shared<Program>(*this)},
            .commit = Commit{label}};
  }

  /// A machine of one core, with the fake clock.
  static workflows::Context context() {
    const sampling::Clock clock{[] { return fake_now; }, [](double pause) { fake_now += pause; }};
    return {.hooks = {.clock = clock, .cores = 1}};
  }

  std::vector<Case> measure(const std::optional<programs::Side>& base, const judge::Policy& policy,
                            std::size_t least_launches) {
    workflows::Measuring measuring;
    measuring.seed = random();
    measuring.window = window;
    return workflows::measure({side(), base, {}}, policy, measuring,
                              {.least_launches = least_launches, .is_patient = base.has_value()},
                              context())
        .cases;
  }

  /// Measures and judges as `run` does. Point k has its reference at 2k and its variant next.
  std::vector<Case> run(const judge::Policy& policy, std::size_t least_launches = 1) {
    return measure({}, policy, least_launches);
  }

  /// Likewise, paired with another build on the same machine.
  std::vector<Case> against(FakeSuite& base, judge::Policy policy = {}) {
    base.load = load;
    base.cache = cache;
    policy.against = judge::Against::paired;
    return measure(base.side("base"), policy, 1);
  }

  Baseline baseline() {
    Baseline stored{"", "fake", {}};
    for (const Case& item : run({}, 20)) {
      stored.machine = item.info.machine;
      stored.cases[item.info.name] = formats::baseline_entry(item);
    }
    return stored;
  }

  double normal() { return distribution(random); }

  std::vector<Variant> variants;
  std::string name = "fake";
  std::string cpu = "one CPU";
  std::string compiler = "gcc 12";
  int version = 1;
  double seconds = 1e-6;
  /// What the host takes to queue a reference and a variant, as for a GPU. It varies widely.
  std::array<double, 2> host_seconds{};
  double cold_start = 2e-6;
  int stalls = 0;  ///< So many of the variants' next slices are preempted.
  double launch_noise = 0.01;
  double load_step = 0.015;  ///< How far the machine's speed moves from one slice to the next.
  double unlucky = 1;        ///< The variants take so many times as long in four launches of five.
  std::array<SlowCalls, 2> slow_calls;  ///< Of the references, and of the variants.
  double most_calls = 0;                ///< Of a variant, on any one fixture.
  /// What a call of a variant allocates, from its number since the fixture was built.
  std::function<double(std::uint64_t, std::mt19937&)> bytes_of_call;
  std::optional<double> window;
  std::string bytes;           ///< Two suites that have the same ones are identical.
  unsigned slow_launches = 0;  ///< One launch in so many is 30% slower throughout.
  std::shared_ptr<double> load = std::make_shared<double>(0);  ///< Two builds share it.
  std::shared_ptr<SharedCache> cache = std::make_shared<SharedCache>();
  double start_seconds = 0;   ///< Of each launch.
  double set_up_seconds = 0;  ///< Of each point.
  /// Makes its cases those of a GPU in exclusive-process mode. Two builds share it.
  std::shared_ptr<std::weak_ptr<bool>> contexts;
  int launches = 0;
  std::mt19937 random;
  boost::random::normal_distribution<double> distribution;  ///< The same with every library.
};

/// A budget of 1.05 for the starred variants.
inline judge::Policy with_budget(std::vector<Baseline> baselines = {}) {
  Rule rule;
  rule.starred = true;
  rule.terms.limits.overhead = 1.05;
  rule.named = {"overhead"};
  return {.rules = {rule}, .baselines = std::move(baselines)};
}

}  // namespace tare::testing
