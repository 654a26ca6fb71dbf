// Finds the lines of source that an instruction came from. Array code is inlined, so one
// instruction belongs to a whole stack of functions.
#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <set>

#include "model/frame.hpp"

namespace tare::causes {

struct SourceFrame {
  Frame frame;         ///< Without its text.
  int first_line = 0;  ///< Of its function, or 0 if that is not known.
};

class DebugInformation {
 public:
  /// `dwarf` may be null.
  explicit DebugInformation(Dwarf* dwarf);

  /// The innermost first. Empty where there is no information.
  std::vector<SourceFrame> frames_at(std::uint64_t address);
  /// The start of each function that was inlined into the one at the address, directly or not, for
  /// this line. That includes those of which no instruction is left.
  std::vector<Frame> inlined_for(std::uint64_t address, const Frame& line);

 private:
  /// Entries by the first address of each of their ranges.
  using Index = std::map<std::uint64_t, Dwarf_Die>;

  static void add_to(Index& index, Dwarf_Die entry);
  void index_functions(Dwarf_Die parent);
  const std::string& name_of(Dwarf_Die function);

  Index units_;
  Index functions_;
  std::set<const void*> indexed_units_;
  std::map<const void*, std::string> names_;
};

}  // namespace tare::causes
