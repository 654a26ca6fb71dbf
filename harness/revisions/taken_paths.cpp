#include "revisions/taken_paths.hpp"

#include "os/files.hpp"

namespace tare::revisions {

namespace fs = std::filesystem;

TakenPaths::TakenPaths(const Builder& builder, const std::string& id, fs::path checkout,
                       const std::string& prefix)
    : checkout_(std::move(checkout)) {
  const Git users{checkout_, {"GIT_LITERAL_PATHSPECS=1"}};
  std::string contents;
  for (const std::string& typed : builder.taken) {
    const auto refuse = [&](const std::string& why) {
      throw InputError(fmt::format("--take {}: {}", typed, why));
    };
    const std::size_t colon = typed.find(':');
    const std::string revision = colon == typed.npos ? builder.head : typed.substr(0, colon);
    if (revision.empty()) continue;
    Entry entry{(fs::path(prefix) / typed.substr(colon + 1) / "").lexically_normal().parent_path()};
    if (entry.path.empty() || entry.path == "." || entry.path.starts_with("..") ||
        entry.path[0] == '/')
      refuse("give a file or a folder within the repository, by its relative path");
    try {
      if (revision != ".") entry.source = find_commit(revision).id;
    } catch (const InputError& error) {
      refuse(revision + " " + error.what());
    }
    if (entry.source == id) continue;
    if (id.empty()) refuse("the working tree takes nothing; copy it there, or compare two commits");

    std::string listing;
    if (entry.source.empty()) {
      for (const std::string& name :
           split(users({"ls-files", "-zco", "--exclude-standard", "--", entry.path}))) {
        if (!fs::is_regular_file(checkout_ / name)) continue;
        entry.files += name + '\0';
        listing += name + os::checksum_of_file(checkout_ / name);
      }
    } else {
      listing = users({"ls-tree", "-r", entry.source, "--", entry.path});
    }
    if (listing.empty())
      refuse((revision == "." ? "the working tree" : revision) + " has no such file or folder");
    contents += entry.path + '\n' + listing;
    entries_.push_back(entry);
  }
  if (!entries_.empty()) checksum_ = os::checksum(contents);
}

void TakenPaths::put_into(const fs::path& tree) const {
  const Git copy{tree, {"GIT_LITERAL_PATHSPECS=1"}};
  for (const auto& [path, source, files] : entries_) {
    copy({"rm", "-rfq", "--ignore-unmatch", "--", path});
    if (source.empty()) {
      copy({"--work-tree=" + checkout_.string(), "add", "--force", "--pathspec-from-file=-",
            "--pathspec-file-nul"},
           files);
      copy({"checkout", "--quiet", "--", path});
    } else {
      copy({"checkout", "--quiet", source, "--", path});
    }
  }
}

}  // namespace tare::revisions
