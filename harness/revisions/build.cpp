#include "revisions/build.hpp"

#include <fstream>
#include <ranges>

#include "model/pattern.hpp"
#include "os/command.hpp"
#include "os/cores.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "revisions/added_flags.hpp"
#include "revisions/build_log.hpp"
#include "revisions/cache.hpp"
#include "revisions/checkout.hpp"
#include "revisions/inputs.hpp"
#include "revisions/taken_paths.hpp"

namespace tare::revisions {
namespace {

namespace fs = std::filesystem;

bool is_named(const fs::path& file, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, file.filename().string()) != 0;
}

/// CMake and Meson know every header that a file includes, and leave no broken file after a
/// failure. A Makefile or a script that was written by hand often does neither.
bool tracks_its_files(const Inputs& inputs, const WorkingCopy& copy) {
  const auto has_read = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(inputs.sources, [&](const std::string& name) {
      return copy.files.contains(name) && is_named(name, names);
    });
  };
  return has_read({"CMakeLists.txt", "meson.build"}) &&
         !has_read({"Makefile", "makefile", "GNUmakefile"});
}

/// Whether the earlier build can go on from where it is. That takes edits to code alone: CMake and
/// Meson keep the old values of options, the programs of removed targets, and a header that a new
/// one now hides.
bool can_go_on(const Inputs& inputs, const WorkingCopy& copy) {
  const bool tracks = tracks_its_files(inputs, copy);
  const bool is_blind = inputs.sources.empty();  // The build did without the preloaded library.
  return std::ranges::none_of(copy.changed, [&](const std::string& name) {
    if (!inputs.sources.contains(name)) return is_blind || inputs.missed.contains(name);
    return !tracks || !is_code(name) || !copy.files.contains(name);
  });
}

/// One revision on its way into a folder of the cache.
class Building {
 public:
  Building(std::string revision, const Builder& builder, fs::path folder, const std::string& prefix)
      : revision_(std::move(revision)),
        builder_(builder),
        folder_(std::move(folder)),
        prefix_(prefix),
        tree_(folder_ / "tree"),
        root_(tree_ / prefix) {}

  const fs::path& root() const { return root_; }
  const fs::path& tree() const { return tree_; }

  /// The inputs of the build that the folder holds, if that is whole and they are unchanged.
  std::optional<Inputs> current_inputs() {
    auto inputs = Inputs::read(folder_ / record_name);
    const auto change = inputs ? inputs->first_change() : std::nullopt;
    if (change) reason_ = fmt::format(", since {} has changed", *change);
    return change ? std::nullopt : inputs;
  }

  void build_commit(const fs::path& checkout, const std::string& id, const TakenPaths& taken) {
    CacheEntry::clear(folder_);
    const std::vector<Gap> gaps = check_out(checkout, id, tree_);
    taken.put_into(tree_);
    Inputs inputs;
    for (const Gap& gap : gaps) inputs.watch(gap.sign);
    std::set<std::string> files;
    for (const auto& file : fs::recursive_directory_iterator(tree_))
      files.insert(file.path().lexically_relative(tree_));
    const os::Finished finished = run_command(inputs, files);
    inputs.warnings = still_open(gaps, checkout);
    require_success(finished, inputs);
    inputs.write(folder_ / record_name);
  }

  void warn(const Inputs& inputs) const {
    for (const std::string& warning : inputs.warnings)
      builder_.tell(fmt::format("In {}, {}.", revision_, warning));
  }

  /// Returns the checksum of the sources that were used.
  std::string build_working_tree(const fs::path& checkout, const fs::path& cache) {
    std::optional<Inputs> inputs = current_inputs();
    fs::remove(folder_ / record_name);
    WorkingCopy copy;
    if (inputs) copy = copy_working_tree(checkout, tree_, cache);
    std::optional<os::Finished> finished = inputs ? go_on(*inputs, copy) : std::nullopt;
    if (!finished) {
      CacheEntry::clear(folder_);
      copy = copy_working_tree(checkout, tree_, cache);
      finished = run_command(inputs.emplace(), copy.files);
    }
    inputs->warnings = still_open(copy.gaps, checkout);
    if (finished->ok() || (finished->has_exited() && tracks_its_files(*inputs, copy)))
      inputs->write(folder_ / record_name);
    require_success(*finished, *inputs);

    std::string sources;
    for (const std::string& name : inputs->sources) {
      if (copy.files.contains(name)) sources += name + os::checksum_of_file(tree_ / name);
    }
    return os::checksum(sources);
  }

 private:
  fs::path log() const { return folder_ / "build.log"; }

  std::string cause() const {
    std::ifstream printed(log());
    return first_error(printed);
  }

  void add_flags(os::Invocation& invocation, const std::set<std::string>& files) const {
    if (const auto place = with_own_flags(builder_.command, tree_, files)) {
      return builder_.tell(
          fmt::format("In {}, {} has its own use for CFLAGS or CXXFLAGS, so tare adds none.",
                      revision_, *place));
    }
    for (const char* name : {"CFLAGS", "CXXFLAGS"})
      invocation.environment.push_back(
          fmt::format("{}={} {}", name, added_flags, os::variable(name)));
  }

  /// `files` are the revision's own.
  os::Finished run_command(Inputs& inputs, const std::set<std::string>& files) const {
    builder_.tell(fmt::format("Building {} in {}{}", revision_, root_.string(), reason_));
    fs::create_directories(root_);
    os::Invocation invocation = inside(root_, {"sh", "-c", builder_.command});
    invocation.cores = os::allowed_cores();
    invocation.timeout = builder_.timeout;
    invocation.environment.emplace_back("LANGUAGE=C");  // `first_error` knows only English.
    if (!builder_.adds_no_flags) add_flags(invocation, files);
    const ReadList reads(folder_ / "reads", invocation);
    os::Finished finished = os::run_with_log(invocation, log());
    inputs.add(reads, tree_);
    return finished;
  }

  /// Runs the command on top of the earlier build. Nothing if it must start from nothing instead.
  std::optional<os::Finished> go_on(Inputs& inputs, const WorkingCopy& copy) {
    if (!can_go_on(inputs, copy)) return std::nullopt;
    std::ranges::set_intersection(copy.changed, inputs.sources,
                                  std::inserter(inputs.unread, inputs.unread.end()));
    os::Finished finished = run_command(inputs, copy.files);
    reason_ = ", this time from nothing";
    // The tool may have overlooked an edit, as CMake does in an ExternalProject. And some commands
    // work only once in a folder, such as one that starts with `mkdir build`.
    if (finished.ok() ? !inputs.unread.empty() : !is_in_the_code(cause())) return std::nullopt;
    return finished;
  }

  /// The messages of the gaps, but for submodules that the build has fetched by itself.
  std::set<std::string> still_open(const std::vector<Gap>& gaps, const fs::path& checkout) const {
    std::set<std::string> messages;
    for (const Gap& gap : gaps) {
      if (gap.sign.filename() != ".git" ||
          !fs::exists(tree_ / gap.sign.lexically_relative(checkout)))
        messages.insert(gap.message);
    }
    return messages;
  }

  void require_success(const os::Finished& finished, const Inputs& inputs) const {
    if (finished.ok()) return warn(inputs);
    std::string message =
        fmt::format("does not build: the command {} (log: {})", finished.failure, log().string());
    if (const std::string printed = cause(); !printed.empty())
      message += "; it printed: " + printed;
    for (const std::string& warning : inputs.warnings | std::views::take(3))
      message += "; " + warning;
    if (!prefix_.empty())
      message += fmt::format(
          "; it ran in {}, since you or tare.toml are there and not at the repository's root",
          prefix_);
    throw InputError(message);
  }

  std::string revision_;
  const Builder& builder_;
  fs::path folder_;
  std::string prefix_;  ///< The working directory, from the root of the repository.
  fs::path tree_;
  fs::path root_;
  std::string reason_;  ///< Why the cached build will not do, as the end of a sentence.
};

/// An empty `id` stands for the working tree.
Build find_or_build(const std::string& revision, const std::string& id, const Builder& builder,
                    const Cache& cache) {
  const Git here{fs::absolute(builder.folder)};
  const fs::path checkout = here({"rev-parse", "--show-toplevel"});
  const std::string prefix = here({"rev-parse", "--show-prefix"});
  const std::string source =
      id.empty() ? fmt::format("working-tree-{:0>27}", os::checksum(checkout.native()))
                 : id.substr(0, 40);
  const TakenPaths taken(builder, id, checkout, prefix);
  const CacheEntry entry(
      cache, source,
      (builder.adds_no_flags ? "" : std::string(added_flags)) + builder.command + taken.checksum(),
      prefix);
  for (int slot = 0; builder.rebuild && slot != CacheEntry::slots; ++slot)
    fs::remove(entry.folder(slot) / record_name);

  for (int slot = 0; slot != CacheEntry::slots; ++slot) {
    const bool is_free = !entry.is_in_use(slot);
    Building building(revision, builder, entry.folder(slot), prefix);
    Build build{.folder = building.root(),
                .tree = building.tree(),
                .sources_checksum = taken.checksum(),
                .has_taken = !taken.checksum().empty(),
                .lock = entry.use(slot)};
    if (const auto inputs = id.empty() ? std::nullopt : building.current_inputs()) {
      building.warn(*inputs);
      return build;
    }
    if (!is_free) continue;
    cache.account_for(entry.folder(slot));  // Makes room, also after builds that failed.
    if (id.empty()) {
      build.sources_checksum = building.build_working_tree(checkout, cache.folder());
    } else {
      building.build_commit(checkout, id, taken);
    }
    cache.account_for(entry.folder(slot));
    return build;
  }
  throw InputError(fmt::format("{} other commands are measuring it; wait, or give another --cache",
                               CacheEntry::slots));
}

}  // namespace

std::string cmake_command(const std::string& source, const std::string& options) {
  return fmt::format(
      R"sh(cmake -S {} -B build -DCMAKE_BUILD_TYPE=Release{} && cmake --build build --parallel "$(nproc)")sh",
      source, options);
}

const Build& build_revision(const std::string& revision, const Builder& builder) {
  const std::string id = revision == "." ? "" : find_commit(revision).id;
  const std::string key = id + builder.command;
  if (builder.done->contains(key)) return builder.done->at(key);
  const Cache cache(builder.cache, builder.cache_limit);
  try {
    return builder.done->emplace(key, find_or_build(revision, id, builder, cache)).first->second;
  } catch (const std::runtime_error& error) {
    const std::string full = os::full_disk_of(cache.folder());
    if (full.empty()) throw;
    throw InputError(error.what() + full + ", and `tare cache --clear` may make room");
  }
}

}  // namespace tare::revisions
