// A harness as projects write their own, with three cases. Variables choose what it does:
//   PERCENT=N  `middle` does so many percent of its work
//   WAY=x      `middle` is timed by `counter`, or uses a `thread`, a `deadline` or a `lock`, or it
//              will `crash`, or `spin` until the clock has moved by 3 ms
//   CALIBRATE=x  it learns the rate of that counter from the usual clock, `once` or for `each` case
//   FORM=x     it prints `times`, `rates`, or all at its end as `groups`, and not nanobench's table
#include <fcntl.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <tare/suite/barrier.hpp>
#include <thread>

namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

std::string setting(const char* name, const char* fallback = "") {
  return std::getenv(name) == nullptr ? fallback : std::getenv(name);
}

__attribute__((noinline)) void churn(long count) {
  long sum = 0;
  for (long k = 0; k != count; ++k) sum = tare::suite::opaque(sum * 3 + k) & 0xffff;
}

__attribute__((noinline)) void middle_work(long count) {
  long sum = 0;
  for (long k = 0; k != count; ++k) sum = tare::suite::opaque(sum * 5 + k) & 0xffff;
}

/// As the time-stamp counter does, it escapes the C library.
double kernels_nanoseconds() {
  timespec time{};
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
  return 1e9 * static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec);
}

/// As a harness learns the rate of that counter.
double calibrated_rate(std::chrono::milliseconds length) {
  const Clock::time_point start = Clock::now();
  const double counter = kernels_nanoseconds();
  while (Clock::now() < start + length) churn(100);
  const std::chrono::duration<double, std::nano> took = Clock::now() - start;
  return (kernels_nanoseconds() - counter) / took.count();
}

double nanoseconds_of(const std::string& name) {
  static double rate = setting("CALIBRATE") == "once" ? calibrated_rate(1ms) : 1;
  if (setting("CALIBRATE") == "each") rate = calibrated_rate(5ms);
  constexpr long steps = 3'000'000;
  const std::string way = name == "middle" ? setting("WAY") : "";
  const double counter = kernels_nanoseconds();
  const Clock::time_point start = Clock::now();
  if (way == "crash") std::raise(SIGSEGV);
  if (way == "lock" && flock(open("lock", O_CREAT | O_WRONLY, 0600), LOCK_EX | LOCK_NB) != 0)
    std::exit(5);
  if (way == "thread") std::thread(churn, steps).join();
  if (way == "deadline") std::this_thread::sleep_until(start + 5ms);
  while (way == "spin" && Clock::now() < start + 3ms) churn(100);
  if (way != "spin")
    name == "middle" ? middle_work(steps / 100 * std::stol(setting("PERCENT", "100")))
                     : churn(steps);
  const std::chrono::duration<double, std::nano> took = Clock::now() - start;
  return way == "counter" ? (kernels_nanoseconds() - counter) / rate : took.count();
}

}  // namespace

int main() {
  // That is how tare knows a program that uses nanobench.
  const std::string form = setting("FORM", setting("NANOBENCH_ENDLESS", "nanobench").c_str());
  std::puts(form == "nanobench" ? "\n|    ns/op |    op/s |    err% |   total | benchmark\n"
                                  "|---------:|--------:|--------:|--------:|:----------"
                                : "Results");
  std::string held;
  for (const std::string name : {"first", "middle", "last"}) {
    const double took = nanoseconds_of(name);
    if (form == "nanobench") {
      std::printf("| %.2f | %.2f | 0.1%% | 0.01 | `%s`\n", took, 1e9 / took, name.c_str());
    } else if (form == "groups") {
      held += name + ": " + std::to_string(took) + " ns\n";
    } else {
      form == "rates" ? std::printf("%s: %.3f MB/s\n", name.c_str(), 1e9 / took)
                      : std::printf("%s: %.4f ms\n", name.c_str(), took / 1e6);
    }
  }
  std::fputs(held.c_str(), stdout);
}
