// Which lines of the head's source differ from the base's. That can be told wherever the two were
// built from different copies of the source, as revisions always are.
#pragma once

#include <memory>
#include <set>

#include "causes/profile.hpp"

namespace tare::causes {

class Edits {
 public:
  Edits() = default;
  Edits(std::filesystem::path base_root, std::filesystem::path head_root)
      : base_root_(std::move(base_root)), head_root_(std::move(head_root)) {}

  /// Finds the two copies, from a file that both sides execute.
  void learn_from(const Profile& base, const Profile& head);
  /// The folder of the head's copy. Empty if there is none.
  const std::filesystem::path& root() const { return head_root_; }

  /// Whether any of these lines of the head's file was added or changed, or follows one that was
  /// removed. Comments and white space do not count.
  bool touch(const std::string& file, int first_line, int last_line);
  /// Likewise for the function that starts at this line.
  bool touch_function(const std::string& file, int first_line);

  /// The same from the head to the base.
  Edits& back();

 private:
  std::filesystem::path base_root_;
  std::filesystem::path head_root_;
  std::map<std::string, std::set<int>> lines_;
  std::unique_ptr<Edits> back_;
};

/// Those lines, from the output of `git diff --unified=0`.
std::set<int> edited_lines(const std::string& diff);

}  // namespace tare::causes
