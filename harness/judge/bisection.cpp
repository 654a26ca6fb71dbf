#include "judge/bisection.hpp"

#include <numeric>
#include <vector>

namespace tare::judge {

Bracket bisect(Bracket bracket, const std::function<Probe(std::size_t)>& probe) {
  std::vector<std::size_t> untried(bracket.bad - bracket.good - 1);
  std::iota(untried.begin(), untried.end(), bracket.good + 1);
  while (!untried.empty()) {
    const std::size_t commit = untried[untried.size() / 2];
    const Probe answer = probe(commit);
    if (answer == Probe::out_of_time) break;
    if (answer == Probe::good) bracket.good = commit;
    if (answer == Probe::bad) bracket.bad = commit;
    std::erase_if(untried, [&](std::size_t other) {
      return other == commit || other < bracket.good || other > bracket.bad;
    });
  }
  return bracket;
}

}  // namespace tare::judge
