// Where the time of one operation goes, down to lines of source and single instructions.
#pragma once

#include <functional>
#include <map>

#include "causes/machine_code.hpp"
#include "causes/names.hpp"
#include "protocol/samples.hpp"

namespace tare::causes {

/// A frame of a stack, with what the rules ask about it.
struct Step {
  Step(Frame its_frame, Owner its_owner)
      : frame(std::move(its_frame)),
        owner(its_owner),
        routine(frame.function + ' ' + frame.file.substr(frame.file.rfind('/') + 1)) {}

  Frame frame;
  Owner owner;
  std::string routine;  ///< Tells its function from others, and is the same on both sides.
  int first_line = 0;   ///< Of that function, if it is known.
  bool is_inlined = false;
  bool is_unnamed = false;
  bool calls_indirectly = false;
  std::size_t machine_code = 0;  ///< The hash of the compiled function that it is part of.
  /// See `DebugInformation::inlined_for`. It may be null.
  std::function<std::vector<Frame>(const Frame& line)> inlined_for = {};
};

using Stack = std::vector<const Step*>;

/// Files in `root` or the working directory are named from there.
Place place_of(const Stack& steps, const std::filesystem::path& root);

/// One instruction, as reached by one path of calls. Figures are for one operation, and times are
/// in nanoseconds.
struct Spot {
  /// The innermost first. It ends where the harness calls the case, and starts where the case calls
  /// the allocator or a library of the system's.
  Stack stack = {};
  Instruction instruction = {};  ///< Without a text for an unknown processor.
  std::size_t block = 0;         ///< The hash of the instructions that always run with it.
  bool is_in_system_call = false;

  double time = 0;
  /// An even share of its block's time. Most instructions are too quick to be sampled themselves.
  double block_share = 0;
  /// The time that it is likely to have caused. A processor runs many instructions at once, so that
  /// is its own only if it can stall, and else a share of that of its block's quick instructions.
  double cost = 0;
  double time_with_denormals = 0;
  std::array<double, protocol::samples::event_count> events = {};

  bool is_in_allocator() const { return !stack.empty() && is_allocator(stack[0]->frame.function); }
  /// The steps that a reader can act on: the user's own, or failing those an installed library's,
  /// or else a shipped case's.
  Stack to_blame() const;
};

struct Profile {
  std::vector<Spot> spots;
  double time = 0;  ///< That of all spots. Threads have their shares of it.
  double samples = 0;
  double operations = 1;  ///< That were sampled.
  double huge_page_bytes = 0;
  bool has_other_cases = false;  ///< Its operation is one run of several cases.
};

}  // namespace tare::causes
