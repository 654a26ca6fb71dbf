#include "sampling/experiment.hpp"

#include <chrono>
#include <limits>
#include <thread>

#include "os/host.hpp"
#include "os/interrupt.hpp"

namespace tare::measure {
namespace {

void take_turns(std::vector<Sampler>& samplers, const Schedule& schedule,
                const std::function<void()>& tick) {
  constexpr double forever = std::numeric_limits<double>::infinity();
  const double deadline = now() + schedule.total_seconds.value_or(forever);
  const double allowance = schedule.suite_seconds.value_or(forever);
  std::vector<double> spent(samplers.size(), 0);
  std::vector<double> started(samplers.size(), -forever);

  while (now() < deadline) {
    std::optional<std::size_t> next;
    for (std::size_t k = 0; k != samplers.size(); ++k) {
      const bool eager = samplers[k].undecided() != 0 && spent[k] < allowance;
      if (eager && (!next || spent[k] < spent[*next])) next = k;
    }
    if (!next) return;

    const double turn = now();
    const double pause = std::max(0.0, started[*next] + schedule.spacing_seconds - turn);
    std::this_thread::sleep_for(std::chrono::duration<double>(pause));
    started[*next] = now();
    const double stop = std::min(deadline, turn + allowance - spent[*next]);
    samplers[*next].launch([&] {
      if (interrupted()) throw Interrupted();
      tick();
      return now() < stop;
    });
    spent[*next] += now() - turn;
  }
}

}  // namespace

bool run_schedule(std::vector<Sampler>& samplers, const Schedule& schedule,
                  const std::function<void()>& tick) {
  bool complete = true;
  try {
    take_turns(samplers, schedule, tick);
  } catch (const Interrupted&) {
    complete = false;
  }
  for (Sampler& sampler : samplers) {
    sampler.give_up(complete ? Note{"out-of-time", "time ran out before its turn (--max-time)"}
                             : Note{"interrupted", "interrupted before its turn"});
  }
  return complete;
}

}  // namespace tare::measure
