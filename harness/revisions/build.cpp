#include "revisions/build.hpp"

#include <fstream>
#include <ranges>

#include "os/command.hpp"
#include "os/files.hpp"
#include "revisions/build_log.hpp"
#include "revisions/cache.hpp"
#include "revisions/checkout.hpp"
#include "revisions/inputs.hpp"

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
    return std::ranges::any_of(inputs.sources(), [&](const std::string& name) {
      return copy.files.contains(name) && is_named(name, names);
    });
  };
  return has_read({"CMakeLists.txt", "meson.build"}) &&
         !has_read({"Makefile", "makefile", "GNUmakefile"});
}

/// Whether the earlier build can go on from where it is. A change of its definition rules that
/// out: CMake and Meson keep the old values of options, and the programs of removed targets.
bool can_go_on(const Inputs& inputs, const WorkingCopy& copy) {
  const bool tracks = tracks_its_files(inputs, copy);
  return std::ranges::none_of(copy.changed, [&](const std::string& name) {
    const bool defines = name.ends_with(".cmake") ||
                         is_named(name, {"CMakeLists.txt", "CMakePresets.json", "meson.build",
                                         "meson.options", "meson_options.txt"});
    return inputs.sources().contains(name) && (!tracks || defines || !copy.files.contains(name));
  });
}

/// One revision on its way into a folder of the cache.
class Building {
 public:
  Building(std::string revision, const Builder& builder, fs::path folder, const std::string& prefix)
      : revision_(std::move(revision)),
        builder_(builder),
        folder_(std::move(folder)),
        tree_(folder_ / "tree"),
        root_(tree_ / prefix) {}

  const fs::path& root() const { return root_; }

  /// The inputs of the build that the folder holds, if that is whole and they are unchanged.
  std::optional<Inputs> current_inputs() {
    auto inputs = Inputs::read(folder_ / record_name);
    const auto change = inputs ? inputs->first_change() : std::nullopt;
    if (change) reason_ = fmt::format(", since {} has changed", *change);
    return change ? std::nullopt : inputs;
  }

  void build_commit(const fs::path& checkout, const std::string& id) {
    fs::remove(folder_ / record_name);
    gaps_ = check_out(checkout, id, tree_);
    Inputs inputs;
    for (const Gap& gap : gaps_) inputs.watch(gap.sign);
    require_success(run_command(inputs));
    inputs.write(folder_ / record_name);
  }

  /// Returns the checksum of the sources that were used.
  std::string build_working_tree(const fs::path& checkout, const fs::path& cache) {
    std::optional<Inputs> inputs = current_inputs();
    fs::remove(folder_ / record_name);
    WorkingCopy copy;
    std::optional<os::Finished> finished;
    if (inputs) copy = copy_working_tree(checkout, tree_, cache);
    if (inputs && can_go_on(*inputs, copy)) finished = run_command(*inputs);
    // Some commands work only once in a folder, such as one that starts with `mkdir build`.
    if (!finished || (!finished->ok() && !is_in_the_code(cause()))) {
      if (finished) reason_ = ", this time from nothing";
      fs::remove_all(tree_);
      copy = copy_working_tree(checkout, tree_, cache);
      fs::create_directories(root_);
      finished = run_command(inputs.emplace());
    }
    if (finished->ok() || (finished->has_exited && tracks_its_files(*inputs, copy)))
      inputs->write(folder_ / record_name);
    gaps_ = copy.gaps;
    require_success(*finished);

    std::string sources;
    for (const std::string& name : inputs->sources()) {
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

  os::Finished run_command(Inputs& inputs) const {
    builder_.tell(fmt::format("Building {} in {}{}", revision_, root_.string(), reason_));
    if (!fs::is_directory(root_))
      throw InputError("it has no folder " + root_.lexically_relative(tree_).string());
    os::Invocation invocation = inside(root_, {"sh", "-c", builder_.command});
    invocation.timeout = builder_.timeout;
    invocation.environment.emplace_back("LANGUAGE=C");  // `first_error` knows only English.
    const ReadList reads(folder_ / "reads", invocation);
    os::Finished finished = os::run_with_log(invocation, log());
    inputs.add(reads, tree_);
    return finished;
  }

  void require_success(const os::Finished& finished) const {
    if (finished.ok()) {
      for (const Gap& gap : gaps_) builder_.tell(fmt::format("In {}, {}.", revision_, gap.message));
      return;
    }
    std::string message =
        fmt::format("does not build: the command {} (log: {})", finished.failure, log().string());
    if (const std::string printed = cause(); !printed.empty())
      message += "; it printed: " + printed;
    for (const Gap& gap : gaps_ | std::views::take(3)) message += "; " + gap.message;
    throw InputError(message);
  }

  std::string revision_;
  const Builder& builder_;
  fs::path folder_;
  fs::path tree_;
  fs::path root_;
  std::string reason_;  ///< Why the cached build will not do, as the end of a sentence.
  std::vector<Gap> gaps_;
};

/// An empty `id` stands for the working tree.
Build find_or_build(const std::string& revision, const std::string& id, const Builder& builder) {
  const fs::path checkout = git({"rev-parse", "--show-toplevel"});
  const std::string prefix = git({"rev-parse", "--show-prefix"});
  const std::string source =
      id.empty() ? fmt::format("working-tree-{:0>27}", os::checksum(checkout.native()))
                 : id.substr(0, 40);
  const CacheEntry entry(builder.cache, source, builder.command, prefix);
  for (int slot = 0; builder.rebuild && slot != CacheEntry::slots; ++slot)
    fs::remove(entry.folder(slot) / record_name);

  for (int slot = 0; slot != CacheEntry::slots; ++slot) {
    const bool is_free = !entry.is_in_use(slot);
    Building building(revision, builder, entry.folder(slot), prefix);
    Build build{.folder = building.root(), .lock = entry.use(slot)};
    if (!id.empty() && building.current_inputs()) return build;
    if (!is_free) continue;
    if (id.empty()) {
      build.sources_checksum = building.build_working_tree(checkout, entry.cache());
    } else {
      building.build_commit(checkout, id);
    }
    return build;
  }
  throw InputError(fmt::format("{} other commands are measuring it; wait, or give another --cache",
                               CacheEntry::slots));
}

}  // namespace

const Build& build_revision(const std::string& revision, const Builder& builder) {
  const std::string id = revision == "." ? "" : find_commit(revision).id;
  if (!builder.done->contains(id)) builder.done->emplace(id, find_or_build(revision, id, builder));
  return builder.done->at(id);
}

}  // namespace tare::revisions
