#include "changes/reach.hpp"

#include <sys/mman.h>

#include <deque>
#include <future>

#include "changes/loose.hpp"
#include "changes/touch.hpp"
#include "changes/tracer.hpp"
#include "os/interrupt.hpp"
#include "programs/files_used.hpp"
#include "programs/libraries.hpp"

namespace tare::changes {
namespace {

/// The analysis of one of the two programs.
struct Study {
  void read_code() {
    std::vector<File> files;
    for (const programs::Binary* binary : program.executable->own_files()) {
      const std::string name = files.empty() ? "" : binary->path().filename();
      files.push_back({name, read_tables(mapped.emplace_back(*binary->file()).bytes()),
                       programs::is_runtime(name)});
    }
    graph = make_graph(std::move(files));
    release_pages();
  }

  /// Few of the files' pages are read again.
  void release_pages() const {
    for (const os::MappedFile& file : mapped)
      madvise(const_cast<char*>(file.bytes().data()), file.bytes().size(), MADV_DONTNEED);
  }

  /// Without a graph, only the files that it reads are watched.
  void rehearse_with(const Rehearse& rehearse) {
    std::optional<Tracer> tracer;
    if (!graph.files.empty()) tracer.emplace(graph);
    release_pages();
    has_begun = true;
    read = programs::files_used_by(*program.executable, [&](const auto& end_stage) {
      const auto passed = [&](const std::vector<std::size_t>& cases) {
        stages.push_back({cases, tracer ? tracer->take_entered() : std::vector<PieceId>()});
        end_stage();
      };
      if (tracer) tracer->watch(program.executable->surroundings());
      try {
        rehearse(program, passed);
        was_rehearsed =
            std::ranges::any_of(stages, [](auto& stage) { return !stage.cases.empty(); });
      } catch (const os::OutOfTime&) {  // NOLINT(bugprone-empty-catch): the stages so far stand.
      }
    });
  }

  void loosen_what_cases_enter() const {
    std::set<PieceId> of_cases;
    for (const Stage& stage : stages) {
      if (!stage.cases.empty()) of_cases.insert(stage.entered.begin(), stage.entered.end());
    }
    auto loose = loose_among(of_cases, graph);
    const auto files = program.executable->own_files();
    for (std::size_t k = 0; k != loose.size(); ++k)
      program.executable->loosen(*files[k], std::move(loose[k]));
  }

  programs::Program& program;
  std::deque<os::MappedFile> mapped = {};
  Graph graph = {};
  Difference difference = {};
  std::vector<Stage> stages = {};
  programs::FilesUsed read = {};
  bool has_begun = false;
  bool was_rehearsed = false;  ///< To the end, and case by case.
};

bool can_be_watched(const programs::Executable& file) {
  return file.why_closed().empty() && !file.settings().whole_launches;
}

/// Two commands may start their programs differently.
bool have_same_arguments(const programs::Program& head, const programs::Program& base) {
  return head.executable->settings().arguments == base.executable->settings().arguments;
}

/// Then it does the same wherever it lies, and need not run to show that.
bool is_self_contained(programs::Program& program) try {
  if (!can_be_watched(*program.executable) || !program.executable->links_only_runtimes())
    return false;
  Study study{program};
  study.read_code();
  return !may_use_files(study.graph);
} catch (const std::runtime_error&) {
  return false;
}

void for_both(Study& head, Study& base, const std::function<void(Study&, const Study&)>& work) {
  auto other = std::async(std::launch::async, work, std::ref(base), std::cref(head));
  work(head, base);
  other.get();
}

void list_functions(const Study& head, Reach& reach) {
  // Changed or not, since the cold part of a function can differ by itself.
  std::set<PieceId> entered;
  for (const Stage& stage : head.stages) entered.insert(stage.entered.begin(), stage.entered.end());
  for (const PieceId id : entered) reach.executed.insert(readable(head.graph.pieces[id]));
  const auto files = head.program.executable->own_files();
  for (const Stage& stage : head.stages) {
    for (const PieceId id : stage.entered) {
      const Piece& piece = head.graph.pieces[id];
      if (!head.difference.differs[0][id]) continue;
      for (const std::size_t index : stage.cases)
        reach.changed_code[index].push_back({"", files[piece.file]->path(), piece.start});
    }
  }
  if (!head.was_rehearsed) return;
  for (PieceId id = 0; id != head.graph.pieces.size(); ++id) {
    const Piece& piece = head.graph.pieces[id];
    if (piece.kind == Kind::function && head.difference.is_edited[id] && !entered.contains(id))
      reach.unexecuted.push_back({readable(piece), files[piece.file]->path(), piece.start});
  }
}

/// A name that only one side has is that of a temporary file, which no other launch would choose.
void list_shared_files(const Study& own, const Study& other, Reach& reach) {
  for (const auto& [name, stages] : own.read.scratch) {
    if (!other.read.scratch.contains(name)) continue;
    for (const std::size_t stage : stages) {
      if (stage >= own.stages.size() || own.stages[stage].cases.empty()) {
        reach.file_shared_by_all = name;
        continue;
      }
      for (const std::size_t index : own.stages[stage].cases) reach.shared_files[index] = name;
    }
  }
}

/// Throws Opaque.
void study_both(Study& head, Study& base, const Rehearse& rehearse, Reach& reach) {
  const programs::Executable& own = *head.program.executable;
  if (!can_be_watched(own)) throw Opaque("no library can be preloaded to watch it");
  if (!reach.is_identical) {
    if (const auto other = own.other_system_library(*base.program.executable))
      throw Opaque("the sides differ in " + *other);
    for_both(head, base, [](Study& one, const Study&) { one.read_code(); });
    for_both(head, base, [](Study& one, const Study& other) {
      one.difference = difference_of(one.graph, other.graph);
      // A stripped program is refused here already, and has nothing to show in a rehearsal.
      if (one.graph.files[0].tables.symbols.empty()) untouched_cases(one.graph, one.difference, {});
    });
  }
  for_both(head, base, [&](Study& one, const Study&) { one.rehearse_with(rehearse); });
  if (!reach.is_identical) list_functions(head, reach);
  for (const Study* study : {&head, &base}) study->loosen_what_cases_enter();
  if (!have_same_arguments(head.program, base.program))
    throw Opaque("the sides differ in their arguments");
  if (const auto file = programs::other_file(head.read, base.read))
    throw Opaque("the sides differ in " + file->filename().string());
  std::ranges::set_intersection(untouched_cases(head.graph, head.difference, head.stages),
                                untouched_cases(base.graph, base.difference, base.stages),
                                std::inserter(reach.untouched, reach.untouched.end()));
  if (reach.untouched.empty() && !(head.was_rehearsed && base.was_rehearsed))
    throw Opaque("its cases could not be watched one by one, or not in time");
}

}  // namespace

Reach find_reach(programs::Program& head, programs::Program& base, const Rehearse& rehearse) {
  if (!head.executable || !base.executable) {
    const bool is_identical = !head.executable && !base.executable && head.is_identical_to(base);
    return {.touches_none = is_identical, .is_identical = is_identical, .has_code = is_identical};
  }
  const bool has_script = head.executable->is_script() || base.executable->is_script();
  Reach reach{
      .is_identical = !has_script && have_same_arguments(head, base) && head.is_identical_to(base),
      .has_code = !has_script};
  // One file reaches the same others by every path.
  reach.touches_none = reach.is_identical && (head.executable->path() == base.executable->path() ||
                                              is_self_contained(head));
  if (reach.touches_none) return reach;
  Study of_head{head};
  Study of_base{base};
  try {
    if (reach.has_code) study_both(of_head, of_base, rehearse, reach);
  } catch (const std::runtime_error& error) {
    reach.why_all = error.what();
  }
  try {
    // Even without its code, its files must be known. But starting a GPU for that takes seconds.
    if (!of_head.has_begun && can_be_watched(*head.executable) &&
        std::ranges::none_of(head.catalog.families, &protocol::FamilyEntry::gpu)) {
      of_head.graph = of_base.graph = {};
      for_both(of_head, of_base, [&](Study& one, const Study&) { one.rehearse_with(rehearse); });
    }
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it cannot be watched.
  }
  list_shared_files(of_head, of_base, reach);
  list_shared_files(of_base, of_head, reach);
  return reach;
}

}  // namespace tare::changes
