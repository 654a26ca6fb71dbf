// The eight workloads, and jobs whose time depends on where their code, stack or heap lies.
#include <tare/suite.hpp>

#include "steps.hpp"
#include "workloads.hpp"

namespace {

using namespace tare::hard;

struct Placed {
  explicit Placed(const tare::suite::Point& point) : slow_if_odd(point.number("parity") == 1) {}
  bool slow_if_odd;
};

template <class Job>
void add(tare::suite::Suite& suite, const char* name, Job job) {
  suite.family<Placed>(name).axis(tare::suite::numbers("parity", {0, 1})).reference("run", job);
}

}  // namespace

void tare::suite::declare(Suite& suite) {
  workloads::declare_all(suite);
  add(suite, "code", [](Placed& f) {
    return take_steps_at(reinterpret_cast<const void*>(&take_steps), f.slow_if_odd);
  });
  add(suite, "library", [](Placed& f) { return take_steps_in_library(f.slow_if_odd); });
  add(suite, "stack",
      [](Placed& f) { return take_steps_at(__builtin_frame_address(0), f.slow_if_odd); });
  add(suite, "heap", [](Placed& f) { return take_steps_at(&f, f.slow_if_odd); });
}
