#pragma once

#include <cmath>
#include <numeric>
#include <random>

#include "judge/comparison.hpp"
#include "sampling/experiment.hpp"

namespace tare::testing {

/// A seeded measurer on a hostile machine: its speed wanders by half, slices get preempted, and
/// each launch has a bias of its own for each variant.
struct FakeSuite {
  struct Variant {
    double overhead = 1;
    std::uint64_t allocations = 0;
    bool crashes = false;
  };

  /// It favours the launch that was last checked, or last ran twice in a row.
  struct SharedCache {
    double gain = 1;
    const void* owner = nullptr;
    const void* last = nullptr;
  };

  /// One family: a reference and a starred variant at each point.
  explicit FakeSuite(std::size_t points, unsigned seed = 1) : variants(points), random(seed) {}

  protocol::Catalog catalog() const {
    std::vector<std::int64_t> numbers(variants.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    const protocol::FamilyEntry family{
        "job", version, false, {suite::numbers("n", numbers)}, {{"raw", false}, {"view", true}}};
    return {compiler, "-O3", {family}, {}, {}};
  }

  class Launch final : public measure::Session {
   public:
    explicit Launch(FakeSuite& suite) : suite_(suite) { ++suite_.launches; }

    protocol::Workload open(std::size_t, const Coordinates& point) override {
      variant_ = suite_.variants.at(std::get<std::int64_t>(point[0].second));
      bias_ = std::exp(suite_.launch_noise * suite_.normal());
      placement_ =
          suite_.slow_launches > 0 && suite_.random() % suite_.slow_launches == 0 ? 1.3 : 1;
      checked_ = {};
      return {};
    }
    void check(std::size_t variant) override {
      if (variant == 1 && variant_.crashes)
        throw measure::Refusal(Outcome::failed, "crash", "boom");
      checked_.at(variant) = true;
      suite_.cache->owner = suite_.cache->last = this;
    }
    protocol::Timing slice(std::size_t variant, std::int64_t iterations, measure::Start) override {
      if (std::exchange(suite_.cache->last, this) == this) suite_.cache->owner = this;
      if (!checked_.at(variant)) throw std::logic_error("timed before it was checked");
      *suite_.load = 0.995 * *suite_.load + 0.015 * suite_.normal();
      const bool stalled = variant == 1 && suite_.stalls-- > 0;
      const double preempted = stalled || suite_.random() % 20 == 0 ? 5 : 1;
      const double took = (suite_.cold_start + suite_.seconds * static_cast<double>(iterations)) *
                          preempted * placement_ *
                          (suite_.cache->owner == this ? suite_.cache->gain : 1) *
                          std::exp(*suite_.load + 0.01 * suite_.normal()) *
                          (variant == 1 ? variant_.overhead * bias_ : 1);
      return {took, took, {variant * variant_.allocations * iterations, 0}};
    }
    void close() override {}

   private:
    FakeSuite& suite_;
    Variant variant_;
    double bias_ = 1;
    double placement_ = 1;
    std::array<bool, 2> checked_{};
  };

  measure::Launcher launcher() {
    return [this] { return std::make_unique<Launch>(*this); };
  }

  /// Samples and judges as the driver does. Point k has its reference at 2k and its variant next.
  std::vector<Case> run(judge::Policy policy, std::size_t least_launches = 1) {
    const measure::Plan plan = measure::make_plan("fake", catalog(), cpu, {});
    policy.suspects = variants.size() * (policy.gate_time ? 2 : 1);
    const auto need = [&](const Case& item) {
      const bool decided =
          item.time_samples.size() >= least_launches && judge::is_decided(item, policy);
      return decided ? measure::Need::nothing : measure::Need::overhead;
    };
    std::vector<measure::Sampler> samplers;
    samplers.emplace_back(plan, measure::Sampler::Builds{launcher()}, need, random());
    measure::run_schedule(samplers, {std::nullopt, std::nullopt, 0}, [] {});
    std::vector<Case> cases;
    for (const Case& item : samplers[0].plan().cases) cases.push_back(judge::judged(item, policy));
    return cases;
  }

  /// Likewise, paired with another build on the same machine.
  std::vector<Case> against(FakeSuite& base, judge::Policy policy = {}) {
    base.load = load;
    base.cache = cache;
    measure::Plan plan = measure::make_plan("fake", catalog(), cpu, {});
    measure::pair_up(plan, measure::make_plan("fake", base.catalog(), cpu, {}));
    policy.suspects = 0;
    for (const Case& item : plan.cases) policy.suspects += judge::paired_tests(item, policy);
    const auto need = [&](const Case& item) { return judge::paired_need(item, policy); };
    std::vector<measure::Sampler> samplers;
    samplers.emplace_back(plan, measure::Sampler::Builds{launcher(), base.launcher()}, need,
                          random());
    measure::run_schedule(samplers, {std::nullopt, std::nullopt, 0}, [] {});
    std::vector<Case> cases;
    for (const Case& item : samplers[0].plan().cases)
      cases.push_back(judge::judged_paired(item, policy));
    return cases;
  }

  results::Baseline baseline() {
    results::Baseline stored{"", "fake", {}, {}};
    for (const Case& item : run({}, 20)) {
      stored.machine = item.machine;
      stored.cases[item.name] = results::baseline_entry(item, "");
    }
    return stored;
  }

  double normal() { return distribution(random); }

  std::vector<Variant> variants;
  std::string cpu = "one CPU";
  std::string compiler = "gcc 12";
  int version = 1;
  double seconds = 1e-6;
  double cold_start = 2e-6;
  int stalls = 0;  ///< So many of the variants' next slices are preempted.
  double launch_noise = 0.01;
  unsigned slow_launches = 0;  ///< One launch in so many is 30% slower throughout.
  std::shared_ptr<double> load = std::make_shared<double>(0);  ///< Two builds share it.
  std::shared_ptr<SharedCache> cache = std::make_shared<SharedCache>();
  int launches = 0;
  std::mt19937 random;
  std::normal_distribution<double> distribution;
};

}  // namespace tare::testing
