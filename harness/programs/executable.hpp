// The file of a program, and the command that starts a fresh copy of it. Every framework launches
// its programs through this.
#pragma once

#include "model/note.hpp"
#include "programs/libraries.hpp"
#include "programs/settings.hpp"

namespace tare::programs {

class Executable {
 public:
  /// Throws InputError.
  Executable(const std::filesystem::path& path, Settings settings);

  const Settings& settings() const { return settings_; }
  /// The folder and the variables that every launch starts from.
  os::Invocation& surroundings() { return surroundings_; }
  const std::filesystem::path& path() const { return binary_.path(); }
  bool is_script() const { return is_script_; }
  /// Why no library of the driver's can be preloaded into it. Empty if one can.
  const std::string& why_closed() const { return why_closed_; }
  bool contains(std::string_view text) const { return binary_.contains(text); }
  /// Likewise, for the text that marks a framework. A Google Benchmark program or a suite may hold
  /// unit tests too, and has no such mark.
  bool has_mark(std::string_view text) const {
    return contains(text) && !contains("RunSpecifiedBenchmarks") &&
           !contains("benchmark_list_tests");
  }

  /// Where code and data lie biases a time for as long as they stay there: by a few percent for
  /// their physical pages, and by up to a third for their addresses. So each launch gets new copies
  /// of the executable and its own libraries, with code, stack and heap at new places.
  ///
  /// The executable's copy has no name, so nothing can leave it behind. It lies in the same folder,
  /// so `$ORIGIN` holds, or else in a temporary mirror of that folder. If none can be made, or the
  /// file is too large, the original runs. So it does under a `profiler`, which needs its name.
  os::Invocation command(const std::vector<std::string>& arguments, const os::Invocation* profiler);

  /// From now on, launches run the code as it was linked. Returns false if they already did.
  bool fix_layout(const std::string& why);

  /// From now on, launches also move these functions of one of its own files.
  void loosen(const Binary& file, std::vector<LooseFunction> functions) {
    (&file == &binary_ ? binary_ : libraries_.at(file.path())).loose_functions =
        std::move(functions);
  }

  /// Whether it is a script, or could open a library that it does not link.
  bool may_load_more() const;
  bool links_only_runtimes() const { return libraries_.are_own_or_runtimes(); }
  /// Whether both files and all the libraries that they link have the same bytes.
  bool is_identical_to(const Executable& other) const;
  /// The name of a library of the system's that only one of the two links, or that differs.
  std::optional<std::string> other_system_library(const Executable& other) const {
    return libraries_.other_of_system(other.libraries_);
  }

  /// Those outside the system's folders.
  std::vector<const Binary*> own_libraries() const { return libraries_.own(); }
  /// The executable, and then those.
  std::vector<const Binary*> own_files() const;
  /// Of the file and of those libraries.
  std::string checksum() const;

  /// What could not be copied or moved. `name` is the program's.
  Notes notes(const std::string& name) const;

  bool runs_as_linked = false;  ///< Launches get no copies, and so are not fit for timing.

 private:
  void find_libraries();
  os::Descriptor copy_into(const os::Descriptor& copy);
  os::Descriptor copy();

  Binary binary_;
  Settings settings_;
  os::Invocation surroundings_;
  bool is_script_ = false;
  std::string why_closed_;
  Libraries libraries_;
  std::optional<os::ScratchFolder> scratch_;
  std::filesystem::path mirror_;
  std::string copy_failure_;
};

/// While it lives, launches run as they were linked, and their surroundings may be changed.
class Watching {
 public:
  explicit Watching(Executable& executable) : executable_(executable) {
    executable.runs_as_linked = true;
  }
  Watching(const Watching&) = delete;
  Watching& operator=(const Watching&) = delete;
  ~Watching() {
    executable_.surroundings() = std::move(unwatched_);
    executable_.runs_as_linked = false;
  }

  os::Invocation& surroundings() const { return executable_.surroundings(); }

 private:
  Executable& executable_;
  os::Invocation unwatched_ = executable_.surroundings();
};

}  // namespace tare::programs
