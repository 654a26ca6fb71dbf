#include "changes/touch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/regex.hpp>
#include <unordered_map>

namespace tare::changes {
namespace {

// All names are as the linker has them.

const boost::regex of_framework(R"(_Z(GV)?Z?NK?(9benchmark|5Catch|4tare5suite(?!7declare)).*)");
/// What an allocator keeps in variables is no case's data.
const boost::regex allocator(".*alloc|.*memalign|free|_Z(nw|na|dl|da|N4tare5suite5hooks).*");
/// Calls whose effect outlasts a case, in state that the C library or the kernel keeps.
const boost::regex sets_process_state(
    "mallopt|malloc_trim|(set|put|unset)env|setlocale|fe(set|update).*|omp_set_.*|prctl|"
    ".*set_?(num_?threads|affinity).*|setpriority|nice|setrlimit.*|mlockall|sigaction|signal|"
    "setitimer|chdir|.*sync_with_stdio.*");
/// Calls that may run code which the graph does not show.
const boost::regex starts_a_program("f?exec[lv].*|posix_spawnp?|system|popen");
const boost::regex finds_a_symbol("dlv?sym");
/// The calls of the C and C++ libraries by which code can learn anything of a file.
const boost::regex reaches_a_file(
    "(?!_Z).*(open|stat(?!ic)|access|link|path|dir|glob(?!al)|ftw|fts|cwd|xattr|syscall|dlv?sym).*|"
    "_ZNSt.*(fstream|filebuf|basic_file).*(4open|C[12]E).*|_Z.*filesystem.*");
/// Google Benchmark makes them to learn of the machine, to write its results and to start again.
const boost::regex keeps_house(
    "_ZN9benchmark.*(12ReadFromFile|7CPUInfo|10CpuScaling|13GetCacheSizes|10GetNumCPUs|"
    "GetCPUCyclesPerSecond|22RunSpecifiedBenchmarks|12PerfCounters|MaybeReenterWithoutASLR).*");
/// Variables of the C and C++ libraries that any code may name.
const boost::regex library_variable(
    "(_ZSt|_ZT[VIS]|__libc_|__dso_handle|std(in|out|err)(@|$)|DW\\.ref\\.).*|"
    "_ZNSt3__1(\\dw?c(in|out|err|log)|.*2id)E.*");

/// The compiler's own start-up code names the end of the variables, and reads nothing there.
const boost::regex only_compares_addresses("(de)?register_tm_clones");
/// A function of this kind returns nothing that its caller could go by.
const boost::regex initialiser(
    "_GLOBAL__(sub_)?I_.*|.*__static_initialization_and.*|__cxx_global_var_init.*");
const boost::regex adds_context(".*9benchmark16AddCustomContext.*");
/// The calls by which such a function can register benchmarks and print, and do nothing else.
const boost::regex registers_or_prints(
    "(?!.*(Lambda|thread))_Z+[NK]*(9benchmark|5Catch|S[tsaoi]|9__gnu_cxx).*|_Z(nw|na|dl|da).*|"
    "__cxa_.*|_Unwind_.*|__stack_chk_fail|(__)?(f?printf|f?puts|mem|str).*");
/// Objects of these classes carry the user's values from the start to a case.
const boost::regex carries_values("_ZTV(?!N?(S[ta]|9benchmark8internal17FunctionBenchmark)).*");

bool matches(const Piece& piece, const boost::regex& pattern) {
  return boost::regex_match(piece.name.begin(), piece.name.end(), pattern);
}

/// A framework's templates may hold the user's code inlined, and its other functions hold none.
bool is_only_framework(const Piece& function) {
  return matches(function, of_framework) && readable(function).find('<') == std::string::npos;
}

bool refers_to(const Graph& graph, const Piece& piece, const boost::regex& import) {
  return std::ranges::any_of(piece.edges, [&](const Edge& edge) {
    const Piece& target = graph.pieces[edge.target];
    return target.kind == Kind::import && matches(target, import);
  });
}

/// Whether the user's code makes such a call.
bool calls(const Graph& graph, const Piece& function, const boost::regex& import) {
  return refers_to(graph, function, import) && !is_only_framework(function);
}

/// A breakpoint at a function's first instruction sees whether such an edge is followed.
bool is_watched(const Graph& graph, const Edge& edge) {
  return graph.pieces[edge.target].kind == Kind::function && edge.link != Link::use;
}

/// For each piece, the edges that lead to it, with their origins as targets.
using Origins = std::vector<std::vector<Edge>>;

/// Also marks each piece that has a path to a marked one.
template <class Follows>
std::vector<bool> spread_back(std::vector<bool> marked, const Origins& origins, Follows follows) {
  std::vector<PieceId> open;
  for (PieceId id = 0; id != marked.size(); ++id) {
    if (marked[id]) open.push_back(id);
  }
  while (!open.empty()) {
    const PieceId id = open.back();
    open.pop_back();
    for (const auto [origin, link] : origins[id]) {
      if (marked[origin] || !follows(Edge{id, link})) continue;
      marked[origin] = true;
      open.push_back(origin);
    }
  }
  return marked;
}

/// Whether all that the function can do to a case is by way of variables.
bool only_registers_and_prints(const Graph& graph, const Piece& function) {
  const auto any_target = [&](auto is) {
    return std::ranges::any_of(function.edges, [&](const Edge& edge) {
      return edge.link != Link::beside && is(graph.pieces[edge.target], edge.link);
    });
  };
  const auto has_other_effects = [&](const Piece& target, Link link) {
    return link == Link::call
               ? !matches(target, registers_or_prints) && !matches(target, initialiser) &&
                     !target.name.starts_with(function.name)
               : matches(target, carries_values);
  };
  const bool returns_nothing =
      matches(function, initialiser) ||
      (function.name != "main" &&
       any_target([](const Piece& target, Link) { return matches(target, adds_context); }));
  return returns_nothing && !any_target(has_other_effects);
}

/// Follows the stages, and keeps what the change may have left behind for later ones.
class Aftermath {
 public:
  Aftermath(const Graph& graph, const Difference& difference)
      : graph_(graph), difference_(difference) {}

  void start(std::span<const PieceId> entered) {
    for (const PieceId id : entered) {
      const Piece& piece = graph_.pieces[id];
      if (!difference_.differs[exact][id] || matches(piece, only_compares_addresses)) continue;
      if (difference_.differs[without_stamps][id] && !only_registers_and_prints(graph_, piece))
        throw Opaque(
            piece.size() == 0
                ? "it is stripped, or a library of it is"
                : fmt::format("the change reaches its start, through {:.200}", readable(piece)));
      altered_.merge(variables_of({&id, 1}));
    }
  }

  /// The variables that were found stay altered.
  void start_again() { is_process_altered_ = false; }

  bool touches(std::span<const PieceId> entered) {
    std::set<PieceId> variables = variables_of(entered);
    const bool is_touched =
        is_process_altered_ ||
        std::ranges::any_of(entered, [&](PieceId id) { return difference_.may_differ[id]; }) ||
        std::ranges::any_of(variables, [&](PieceId id) { return altered_.contains(id); });
    if (!is_touched) return false;
    altered_.merge(variables);
    for (const PieceId id : entered)
      is_process_altered_ =
          is_process_altered_ || calls(graph_, graph_.pieces[id], sets_process_state);
    return true;
  }

 private:
  /// Those that the functions refer to, through any number of pointers.
  std::set<PieceId> variables_of(std::span<const PieceId> functions) const {
    std::set<PieceId> seen;
    std::vector<PieceId> open;
    for (const PieceId id : functions) {
      const Piece& function = graph_.pieces[id];
      if (!matches(function, allocator) && !is_only_framework(function) &&
          !graph_.files[function.file].is_runtime)
        open.push_back(id);
    }
    while (!open.empty()) {
      const Piece& piece = graph_.pieces[open.back()];
      open.pop_back();
      for (const auto [target, link] : piece.edges) {
        if (link != Link::beside && graph_.pieces[target].kind != Kind::function &&
            seen.insert(target).second)
          open.push_back(target);
      }
    }
    std::erase_if(seen, [&](PieceId id) {
      const Piece& piece = graph_.pieces[id];
      return piece.kind != Kind::variable || matches(piece, library_variable) ||
             matches(piece, of_framework) || graph_.files[piece.file].is_runtime;
    });
    return seen;
  }

  const Graph& graph_;
  const Difference& difference_;
  std::set<PieceId> altered_;  ///< The variables that may hold something else on the other side.
  bool is_process_altered_ = false;
};

}  // namespace

bool may_use_files(const Graph& graph) {
  return std::ranges::any_of(graph.pieces, [&](const Piece& piece) {
    return (refers_to(graph, piece, reaches_a_file) || refers_to(graph, piece, starts_a_program)) &&
           !matches(piece, keeps_house) && !graph.files[piece.file].is_runtime;
  });
}

Difference difference_of(const Graph& own, const Graph& other) {
  std::unordered_map<std::size_t, const Piece*> twins;
  for (const Piece& piece : other.pieces) twins.emplace(piece.key, &piece);
  const std::size_t count = own.pieces.size();
  std::array edited = {std::vector<bool>(count), std::vector<bool>(count)};
  Origins origins(count);
  for (PieceId id = 0; id != count; ++id) {
    const Piece& piece = own.pieces[id];
    for (const auto [target, link] : piece.edges) origins[target].push_back({id, link});
    if (piece.key == 0 || piece.kind == Kind::import) continue;
    const auto twin = twins.find(piece.key);
    for (const Strictness strictness : {exact, without_stamps})
      edited[strictness][id] =
          twin == twins.end() || twin->second->hashes[strictness] != piece.hashes[strictness];
  }

  Difference difference{.is_edited = edited[exact], .differs = {}, .may_differ = {}};
  for (PieceId id = 0; id != own.pieces.size(); ++id) {
    if (difference.is_edited[id] && matches(own.pieces[id], only_compares_addresses))
      difference.is_edited[id] = false;
  }
  const auto spread = [&](Strictness strictness) {
    return spread_back(edited[strictness], origins,
                       [&](const Edge& edge) { return !is_watched(own, edge); });
  };
  // Data that the program exports can be found by its name.
  const std::vector<bool> known = spread(without_stamps);
  bool exports_a_change = false;
  for (PieceId id = 0; id != count; ++id)
    exports_a_change |= known[id] && own.pieces[id].kind == Kind::import;
  for (PieceId id = 0; id != count; ++id) {
    const Piece& piece = own.pieces[id];
    const bool leaves_the_graph = calls(own, piece, starts_a_program) ||
                                  (exports_a_change && calls(own, piece, finds_a_symbol));
    if (leaves_the_graph) edited[exact][id] = edited[without_stamps][id] = true;
  }
  difference.differs = {spread(exact), spread(without_stamps)};
  difference.may_differ =
      spread_back(difference.differs[exact], origins, [](const Edge&) { return true; });
  return difference;
}

std::set<std::size_t> untouched_cases(const Graph& graph, const Difference& difference,
                                      std::span<const Stage> stages) {
  Aftermath aftermath(graph, difference);
  std::vector<PieceId> at_start;
  for (PieceId id = 0; id != graph.pieces.size(); ++id) {
    if (graph.pieces[id].is_used_at_start) at_start.push_back(id);
  }
  for (const Stage& stage : stages) {
    if (stage.cases.empty()) std::ranges::copy(stage.entered, std::back_inserter(at_start));
  }
  std::set<std::size_t> untouched;
  aftermath.start(at_start);
  // A case may also prepare what a later, touched one finds, so the second round decides.
  for (const Stage& stage : stages) {
    if (!stage.cases.empty()) aftermath.touches(stage.entered);
  }
  aftermath.start_again();
  for (const Stage& stage : stages) {
    if (!stage.cases.empty() && !aftermath.touches(stage.entered))
      untouched.insert(stage.cases.begin(), stage.cases.end());
  }
  return untouched;
}

}  // namespace tare::changes
