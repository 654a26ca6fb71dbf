#include "os/interrupt.hpp"

#include <atomic>
#include <cmath>
#include <csignal>
#include <initializer_list>

#include "os/host.hpp"

namespace tare::os {
namespace {

volatile std::sig_atomic_t signalled = 0;
std::atomic<double> end_of_time = INFINITY;

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int) { signalled = 1; });
    if (number == SIGHUP && before == SIG_IGN) std::signal(number, SIG_IGN);  // Under nohup.
  }
}

bool interrupted() { return signalled != 0; }

TimeLimit::TimeLimit(double seconds) { end_of_time = now() + seconds; }

TimeLimit::~TimeLimit() { end_of_time = INFINITY; }

void stop_if_asked() {
  if (interrupted()) throw Interrupted();
  if (now() > end_of_time) throw OutOfTime();
}

}  // namespace tare::os
