// The order in which `tare bisect` tries commits. It knows them only by their numbers, oldest
// first.
#pragma once

#include <functional>

namespace tare::judge {

enum class Probe { good, bad, unknown, out_of_time };

/// The last commit that is known to be good and the first that is known to be bad.
struct Bracket {
  std::size_t good;
  std::size_t bad;
};

/// Narrows the bracket by probing the middle one of the commits inside it that are still untried.
Bracket bisect(Bracket bracket, const std::function<Probe(std::size_t)>& probe);

}  // namespace tare::judge
