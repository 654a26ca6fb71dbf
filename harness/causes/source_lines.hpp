// Finds the line of the user's source that an instruction came from. Array code is inlined, so one
// instruction belongs to a whole stack of functions, which addr2line reads from debug information.
#pragma once

#include <filesystem>
#include <set>

#include "causes/profile.hpp"
#include "model/explanation.hpp"

namespace tare::causes {

/// addr2line's frames by address, the innermost first.
std::map<std::uint64_t, std::vector<Frame>> parse_addr2line(const std::string& listing);

/// Asks addr2line. An address without debug information has no frames.
std::map<std::uint64_t, std::vector<Frame>> frames_at(const std::string& object,
                                                      const std::set<std::uint64_t>& addresses);

/// Files in `root` or the working directory are then named from there.
void name_files_from(const std::filesystem::path& root, Place& place);

/// A function's name without its return type, its template arguments and its parameters.
std::string short_name(const std::string& demangled);

/// Those of an instruction's frames that a reader can act on: the user's own, or failing those an
/// installed library's, or else a shipped case's. The harness and the standard library never are.
Place to_blame(std::vector<Frame> frames);

class SourceLines {
 public:
  /// Looks up every instruction of the `busy` functions, and every call. Files in `root` or the
  /// working directory are named from there.
  SourceLines(const Profile& profile, const std::set<Profile::Function>& busy,
              std::filesystem::path root);

  /// Past its own function, this follows the most frequent calls.
  Place place_of(Profile::Function function, std::uint64_t address) const;

 private:
  void look_up(const std::string& object, const std::set<std::uint64_t>& addresses);

  std::filesystem::path root_;
  std::map<std::string, const Profile::Call*> busiest_call_;  ///< By its callee.
  std::map<std::pair<std::string, std::uint64_t>, std::vector<Frame>> frames_;
};

}  // namespace tare::causes
