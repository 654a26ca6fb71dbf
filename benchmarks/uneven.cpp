// Jobs whose mean is a quarter higher when they are `slowed`, while their typical call is the same.
// SLOWED says where that is so: 0 nowhere, 1 in each variant, 2 in the references too.
#include <array>
#include <chrono>
#include <numeric>
#include <random>
#include <tare/suite.hpp>
#include <thread>

#include "steps.hpp"

namespace {

using tare::hard::take_steps;
using tare::suite::opaque;
using Clock = std::chrono::steady_clock;

/// One call in every `Period` pays for all of them.
template <long Steps, long Period>
struct Periodic {
  long run(int arm, bool slowed) {
    const bool due = ++calls.at(arm) % Period == 0;
    return take_steps(Steps + (slowed && due ? Steps * Period / 4 : 0));
  }
  std::array<long, 2> calls{};
};

struct AtRandom {
  long run(int, bool slowed) { return take_steps(random() % 1000 == 0 && slowed ? 251'000 : 1000); }
  std::minstd_rand random{std::random_device()()};
};

/// The reference and the variant take their inputs from one list.
struct OneInput {
  long run(int, bool slowed) { return take_steps(++next % 4000 == 0 && slowed ? 1'001'000 : 1000); }
  long next = 0;
};

/// Slow from some milliseconds on, until the other arm clears the backlog.
struct Backlog {
  long run(int arm, bool slowed) {
    calls = std::exchange(last_arm, arm) == arm ? calls + 1 : 0;
    return take_steps(slowed && calls > 4000 ? 1400 : 1000);
  }
  long calls = 0;
  int last_arm = 0;
};

/// Now and then it sleeps for a quarter of the time that its calls take.
struct Flush {
  long run(int arm, bool slowed) {
    if (++calls.at(arm) % 4000 == 0 && slowed) std::this_thread::sleep_for(pause);
    return take_steps(1000);
  }
  static Clock::duration time_of(long steps) {
    const auto start = Clock::now();
    take_steps(steps);
    return Clock::now() - start;
  }
  std::array<long, 2> calls{};
  Clock::duration pause = 100 * std::min(time_of(10'000), time_of(10'000));
};

/// Twice as slow in four launches of five.
struct MostLaunches {
  long run(int, bool slowed) const { return take_steps(slowed && unlucky ? 2000 : 1000); }
  bool unlucky = std::random_device()() % 5 != 0;
};

/// Twice as slow, at a second or more for each call.
struct Long {
  static long run(int, bool slowed) {
    std::this_thread::sleep_for(std::chrono::seconds(slowed ? 2 : 1));
    return 1;
  }
};

/// One of a thousand is a tenth slower.
struct Many {
  explicit Many(const tare::suite::Point& point) : chosen(point.number("number") == 617) {}
  long run(int, bool slowed) const { return take_steps(slowed && chosen ? 1100 : 1000); }
  bool chosen;
};

template <class Job>
auto add(tare::suite::Suite& suite, const char* name) {
  return suite.family<Job>(name)
      .reference("reference", [](Job& job) { return job.run(0, opaque(SLOWED) == 2); })
      .starred("variant", [](Job& job) { return job.run(1, opaque(SLOWED) >= 1); });
}

}  // namespace

void tare::suite::declare(Suite& suite) {
  add<Periodic<1000, 1000>>(suite, "uneven/rehash");
  add<Periodic<1000, 10'000>>(suite, "uneven/rare");
  add<Periodic<100'000, 2>>(suite, "uneven/every-other");
  add<Periodic<100'000, 5>>(suite, "uneven/every-fifth");
  add<Periodic<1'000'000, 8>>(suite, "uneven/long-calls");
  add<AtRandom>(suite, "uneven/at-random");
  add<OneInput>(suite, "uneven/one-input");
  add<Backlog>(suite, "uneven/backlog");
  add<Flush>(suite, "uneven/flush");
  add<MostLaunches>(suite, "most-launches");
  add<Long>(suite, "long");
  std::vector<std::int64_t> thousand(1000);
  std::iota(thousand.begin(), thousand.end(), 0);
  add<Many>(suite, "many").axis(numbers("number", thousand));
}
