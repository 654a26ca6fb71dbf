#include "os/interrupt.hpp"

#include <csignal>
#include <initializer_list>

namespace tare::os {
namespace {

volatile std::sig_atomic_t signalled = 0;

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int) { signalled = 1; });
    if (number == SIGHUP && before == SIG_IGN) std::signal(number, SIG_IGN);  // Under nohup.
  }
}

bool interrupted() { return signalled != 0; }

}  // namespace tare::os
