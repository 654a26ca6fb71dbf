// How far a change reaches: the whole analysis for one program and its base.
#pragma once

#include <set>

#include "programs/program.hpp"

namespace tare::changes {

/// Runs each case of the head or of the base once, in the program's order.
using Rehearse = std::function<void(programs::Program&, const programs::Passed&)>;

struct Function {
  std::string name;
  std::filesystem::path file;  ///< The executable or the library.
  std::uint64_t address = 0;
};

struct Reach {
  std::set<std::size_t> untouched = {};  ///< By the numbers that the rehearsal gave them.
  bool touches_none = false;             ///< That needed no rehearsal.
  bool is_identical = false;             ///< Not even an address differs.
  std::string why_all = {};  ///< If every case counts as touched, and that needs saying.
  /// The head's functions that were executed, and the changed ones that were not.
  std::set<std::string> executed = {};
  std::vector<Function> unexecuted = {};
  std::map<std::size_t, std::vector<Function>> changed_code = {};  ///< Those that each case enters.
  bool has_code = true;  ///< A script or a command has none to read, and so nothing of the above.
  // The name of a file that both sides write and then read: for some cases, or outside any case.
  std::map<std::size_t, std::string> shared_files = {};
  std::string file_shared_by_all = {};
};

/// A case that the rehearsal does not reach, as when an os::TimeLimit ends it, counts as touched.
/// The functions that the cases enter are loosened, so that later launches scatter them. Throws
/// os::Interrupted.
Reach find_reach(programs::Program& head, programs::Program& base, const Rehearse& rehearse);

}  // namespace tare::changes
