// Finds the place in the source at which the head has gained most of something over the base.
#pragma once

#include <functional>

#include "causes/edits.hpp"

namespace tare::causes {

/// How much of that something a spot has.
using Amount = std::function<double(const Spot&)>;

inline Amount count_of(protocol::samples::Event event) {
  return [=](const Spot& spot) { return spot.events.at(event); };
}

double total(const Profile& profile, const Amount& amount);

struct Blame {
  const Spot* spot = nullptr;  ///< The head's that has most there. Null if the head has none.
  Stack steps = {};            ///< The place, and then its callers. Empty if no source is known.
  double gain = 0;
  bool is_edited = false;
};

/// A line of source, with its amount on each side.
struct LineAmounts : Blame {
  double base = 0;
  double head = 0;
};

/// The lines that have some themselves, and not through a function of the same owner that they
/// call. The largest gain comes first.
std::vector<LineAmounts> lines_by_gain(const Profile& base, const Profile& head,
                                       const Amount& amount);

/// The innermost function that holds most of the gain in time, counting what it calls. It prefers
/// one whose source was edited, and then one whose machine code differs.
Blame blame_function(const Profile& base, const Profile& head, Edits& edits);

/// The innermost function that held most of the base's time, that the head no longer runs, and
/// whose source the change edited or removed. Null if there is none.
const Step* edited_away(const Profile& base, const Profile& head, Edits& edits);

}  // namespace tare::causes
