// Names why a case is slower than its base or its reference, by general rules on where the time of
// the two goes. A cause explains a verdict and never changes it.
#pragma once

#include <optional>

#include "causes/edits.hpp"
#include "model/note.hpp"

namespace tare::causes {

/// What the slower code is held against.
enum class HeldAgainst { base, reference };

struct Question {
  HeldAgainst against = HeldAgainst::base;
  bool is_slower = true;        ///< Otherwise only its allocations need explaining.
  bool allocates_more = false;  ///< By exact counts.
  /// Those counts of the base and the head, where they are known.
  std::array<std::optional<double>, 2> allocations = {};
};

struct Causes {
  Notes notes;                ///< The likeliest first, and then what evidence was lacking.
  std::vector<Place> places;  ///< Those that the notes name, each once and in their order.
};

/// Files in `root` are named from there.
Causes name_causes(const Profile& base, const Profile& head, Edits& edits, const Question& question,
                   const std::filesystem::path& root = {});

}  // namespace tare::causes
