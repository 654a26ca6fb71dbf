#include "changes/graph.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <boost/core/demangle.hpp>
#include <boost/regex.hpp>
#include <cstring>
#include <optional>
#include <unordered_map>
#include <utility>

#include "changes/literals.hpp"

namespace tare::changes {
namespace {

/// An index may start at 1, or a loop at its second element, and the compiler folds that into the
/// address. So an address up to so many bytes before an object may be meant for that object.
constexpr std::uint64_t largest_bias = 64;

Hashes hashes_of(std::string_view bytes) {
  static const boost::regex stamp(R"((?=\d*[a-f])[\da-f]{7,}|\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|)"
                                  R"([A-Z][a-z]{2} +\d{1,2},? (?=\d)(\d{4})?)");
  bytes = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
  const std::size_t whole = std::hash<std::string_view>()(bytes);
  // A string takes in those behind it whose addresses no code takes.
  const auto is_in_strings = [](const char& byte) { return byte == '\0' || is_text({&byte, 1}); };
  if (bytes.size() > 1000 || !std::ranges::all_of(bytes, is_in_strings)) return {whole, whole};
  return {whole, std::hash<std::string>()(boost::regex_replace(std::string(bytes), stamp, "#"))};
}

void mix(Hashes& hashes, const Hashes& more) {
  for (const Strictness strictness : {exact, without_stamps})
    boost::hash_combine(hashes[strictness], more[strictness]);
}

void mix(Hashes& hashes, std::size_t number) { mix(hashes, {number, number}); }

/// Symbols tell apart what is in these. Code may walk through any other from end to end.
bool has_separate_objects(const Section& section) {
  return std::ranges::any_of(std::array{".rodata", ".data", ".bss", ".got", ".lrodata", ".lbss"},
                             [&](const char* start) { return section.name.starts_with(start); });
}

class Imports {
 public:
  explicit Imports(std::vector<Piece>& pieces) : pieces_(pieces) {}

  PieceId operator[](std::string_view name) {
    const auto [entry, is_new] = ids_.try_emplace(name, pieces_.size());
    if (is_new) pieces_.push_back({{}, Kind::import, 0, name, std::hash<std::string_view>()(name)});
    return entry->second;
  }

 private:
  std::vector<Piece>& pieces_;
  std::unordered_map<std::string_view, PieceId> ids_;
};

/// Adds the pieces of one file.
class Cutter {
 public:
  Cutter(Graph& graph, std::uint32_t file, Imports& imports)
      : pieces_(graph.pieces),
        file_(file),
        salt_(std::hash<std::string>()(graph.files[file].name) + 1),
        tables_(graph.files[file].tables),
        imports_(imports) {}

  void cut() {
    if (tables_.symbols.empty()) return add_as_one();
    add_named_pieces();
    std::vector<Instructions> read(named_.size());
    for (std::size_t k = 0; k != named_.size(); ++k) {
      const Piece& piece = pieces_[named_[k]];
      if (piece.kind == Kind::function) read[k] = tables_.instructions_in(piece);
    }
    literals_ = {tables_, read};
    for (const PieceId id : named_) {
      if (pieces_[id].kind != Kind::function) read_data(id);
    }
    for (std::size_t k = 0; k != named_.size(); ++k) {
      if (pieces_[named_[k]].kind == Kind::function)
        read_function(named_[k], std::exchange(read[k], {}));
    }
    for (const std::uint64_t resolver : tables_.resolvers) {
      if (const auto id = named_at(resolver)) pieces_[*id].is_used_at_start = true;
    }
    for (const Symbol& symbol : tables_.exported) {
      const auto id = named_at(symbol.start);
      if (id) link(imports_[symbol.name], *id, symbol.is_function ? Link::call : Link::use);
    }
  }

 private:
  PieceId add(Extent extent, Kind kind, std::string_view name = {}) {
    const std::size_t key = name.empty() ? 0 : std::hash<std::string_view>()(name) + salt_;
    pieces_.push_back({extent, kind, file_, name, key});
    return pieces_.size() - 1;
  }

  void link(PieceId from, PieceId to, Link how) { pieces_[from].edges.push_back({to, how}); }

  void add_as_one() {
    const PieceId id = add({}, Kind::constant, "a stripped file");
    pieces_[id].is_used_at_start = true;
    for (const Section& section : tables_.sections)
      mix(pieces_[id].hashes, std::hash<std::string_view>()(section.bytes));
    for (const auto& [at, pointer] : tables_.pointers) {
      mix(pieces_[id].hashes, pointer.address + std::hash<std::string_view>()(pointer.symbol));
      if (!pointer.symbol.empty()) link(id, imports_[pointer.symbol], Link::address);
    }
  }

  /// A function reaches up to the next, and so takes in any code that has no symbol.
  void add_named_pieces() {
    std::unordered_map<std::string_view, int> namesakes;
    for (const Symbol& symbol : tables_.symbols) ++namesakes[symbol.name];
    std::map<std::pair<std::string_view, std::string_view>, int> seen;
    for (const Section& section : tables_.sections) {
      const bool is_code = section.contents == Contents::code;
      const Kind kind = is_code                                   ? Kind::function
                        : section.contents == Contents::constants ? Kind::constant
                                                                  : Kind::variable;
      if (is_stubs(section)) continue;
      if (!is_code && !has_separate_objects(section)) {
        named_.push_back(add(section, kind, section.name));
        if (section.bytes.data() == tables_.thread_locals.data()) initial_locals_ = named_.back();
        continue;
      }
      const std::size_t first = named_.size();
      for (auto symbol =
               std::ranges::lower_bound(tables_.symbols, section.start, {}, &Symbol::start);
           symbol != tables_.symbols.end() && symbol->start < section.end; ++symbol) {
        if (symbol->is_function != is_code) continue;
        if (named_.size() != first) {
          Piece& last = pieces_[named_.back()];
          if (is_code && symbol->start != last.start) last.end = symbol->start;
          if (symbol->start < last.end) {
            last.end = std::max(last.end, symbol->end);
            continue;
          }
        }
        named_.push_back(
            add({symbol->start, is_code ? section.end : symbol->end}, kind, symbol->name));
        if (namesakes[symbol->name] == 1) continue;
        boost::hash_combine(pieces_.back().key, symbol->source);
        boost::hash_combine(pieces_.back().key, seen[{symbol->name, symbol->source}]++);
      }
    }
    thread_locals_ = add({}, Kind::variable, "thread-local variables");
    if (initial_locals_) link(thread_locals_, *initial_locals_, Link::use);
    any_table_ = add({}, Kind::constant, "any table");
    for (const PieceId id : named_) {
      if (may_be_indexed(id)) link(any_table_, id, Link::beside);
    }
  }

  /// The compiler's own virtual tables and type information are not, and nor are the sections that
  /// are one piece.
  bool may_be_indexed(PieceId id) const {
    const Piece& piece = pieces_[id];
    return piece.kind != Kind::function && !piece.name.starts_with("_ZT") &&
           !piece.name.starts_with('.');
  }

  static bool is_stubs(const Section& section) { return section.name.find("plt") <= 2; }

  /// The first named piece that starts after the address.
  auto named_after(std::uint64_t address) const {
    return std::ranges::upper_bound(named_, address, {},
                                    [&](auto id) { return pieces_[id].start; });
  }

  std::optional<PieceId> named_at(std::uint64_t address) const {
    const auto after = named_after(address);
    if (after == named_.begin() || !pieces_[after[-1]].contains(address)) return std::nullopt;
    return after[-1];
  }

  void read_function(PieceId id, const Instructions& read) {
    mix(pieces_[id].hashes, read.hash);
    for (const Operand& operand : read.operands) refer(id, operand);
    if (read.indexes_absolute) link(id, any_table_, Link::beside);
    if (read.uses_thread_locals) link(id, thread_locals_, Link::use);
    if (read.sets_arithmetic_mode) link(id, imports_[arithmetic_mode], Link::call);
    std::vector<Edge>& edges = pieces_[id].edges;
    std::ranges::sort(edges);
    edges = std::vector(edges.begin(), std::unique(edges.begin(), edges.end()));
  }

  void read_data(PieceId id) {
    const Extent extent = pieces_[id];
    std::string bytes(tables_.bytes_of(extent));
    const auto first = tables_.pointers.lower_bound(extent.start);
    const auto last = tables_.pointers.lower_bound(extent.end);
    for (const auto& [at, pointer] : std::ranges::subrange(first, last)) {
      const std::size_t offset = std::min(at - extent.start, bytes.size());
      std::fill_n(&bytes[offset], std::min(sizeof at, bytes.size() - offset), '\0');
      mix(pieces_[id].hashes, at - extent.start);
      follow(id, pointer, false);
    }
    Piece& piece = pieces_[id];
    mix(piece.hashes, hashes_of(bytes));
    if (piece.key == 0) return;
    if (bytes.empty() || piece.hashes[exact] == piece.hashes[without_stamps] || first != last)
      mix(piece.hashes, extent.size());
    // The compiler numbers the tables that it makes, and any edit may renumber them.
    if (piece.kind == Kind::constant && first == last && piece.name.find('.', 1) != piece.name.npos)
      piece.key = 0;
  }

  void follow(PieceId from, const Pointer& pointer, bool is_branch) {
    if (pointer.is_thread_local) link(from, thread_locals_, Link::use);
    if (pointer.symbol.empty() && !pointer.is_thread_local)
      return refer(from, {pointer.address, 0, is_branch});
    const PieceId import = imports_[pointer.is_thread_local ? "thread-local" : pointer.symbol];
    if (pointer.is_thread_local) link(import, thread_locals_, Link::use);
    mix(pieces_[from].hashes, std::hash<std::string_view>()(pointer.symbol) + pointer.address);
    link(from, import, is_branch ? Link::call : Link::address);
  }

  /// Adds an edge, and mixes the target's identity into the hashes.
  void refer(PieceId from, Operand operand) {
    const Section* const section = tables_.section_at(operand.address);
    if (section != nullptr && is_stubs(*section)) {
      const auto jump = tables_.instructions_in({operand.address, operand.address + 12});
      if (!jump.operands.empty())
        return refer(from, {jump.operands[0].address, 8, operand.is_branch});
    }
    if (section != nullptr && section->name.starts_with(".got") &&
        tables_.pointers.contains(operand.address))
      return follow(from, tables_.pointers.at(operand.address), operand.is_branch);
    const auto named = named_at(operand.address);
    if (operand.bytes == 0 && !(named && pieces_[*named].kind == Kind::function))
      link_neighbours(from, operand.address);
    // One access can cover several small objects.
    for (auto next = named_after(operand.address);
         next != named_.end() && pieces_[*next].start < operand.address + operand.bytes; ++next)
      link(from, *next, Link::use);
    if (!named && section == nullptr) return;

    const PieceId to = named ? *named : unnamed_at(operand, *section, from);
    const Piece& target = pieces_[to];
    const bool is_entry = target.kind == Kind::function && operand.address == target.start;
    link(from, to, !is_entry ? Link::use : operand.is_branch ? Link::call : Link::address);
    mix(pieces_[from].hashes, target.key != 0 ? Hashes{target.key, target.key} : target.hashes);
    mix(pieces_[from].hashes, operand.address - target.start);
  }

  /// An address may be the end of one object, or lie a little before the next.
  void link_neighbours(PieceId from, std::uint64_t address) {
    // The compiler's own data holds only exact addresses.
    if (pieces_[from].name.starts_with("_ZT") || pieces_[from].name == "__dso_handle") return;
    const auto own = named_at(address);
    if (const auto before = named_at(address - 1); before && before != own)
      link(from, *before, Link::beside);
    // The very start of an object is seldom meant for another, and never for a single word.
    const std::uint64_t least = own && pieces_[*own].start == address ? 8 : 0;
    for (auto next = named_after(address);
         next != named_.end() && pieces_[*next].start <= address + largest_bias; ++next) {
      if (may_be_indexed(*next) && pieces_[*next].size() > least) link(from, *next, Link::beside);
    }
  }

  /// Where the next named piece starts, or else the section ends.
  std::uint64_t end_of_gap(std::uint64_t address, const Extent& section) const {
    const auto next = named_after(address);
    return next == named_.end() ? section.end : std::min(section.end, pieces_[*next].start);
  }

  PieceId unnamed_at(const Operand& operand, const Section& section, PieceId user) {
    const bool is_constant = section.contents == Contents::constants;
    const Extent extent =
        is_constant ? literals_.extent_of(operand, section, end_of_gap(operand.address, section))
                    : Extent(section);
    const auto [entry, is_new] = unnamed_.try_emplace({extent.start, extent.end}, pieces_.size());
    const PieceId id = entry->second;
    if (!is_new) return id;
    add(extent, is_constant ? Kind::constant : Kind::variable, is_constant ? "" : section.name);
    if (!is_constant) {
      read_unnamed_bytes(id);
    } else if (operand.bytes != 0 || !read_jump_table(id, user)) {
      read_data(id);
    }
    return id;
  }

  /// Of a section of variables or code: all that lies between its symbols is one piece.
  void read_unnamed_bytes(PieceId id) {
    const Extent section = pieces_[id];
    for (std::uint64_t start = section.start; start < section.end;) {
      if (const auto named = named_at(start)) {
        start = pieces_[*named].end;
        continue;
      }
      const Extent gap{start, end_of_gap(start, section)};
      start = gap.end;
      if (tables_.bytes_of(gap).find_first_not_of('\0') == std::string_view::npos &&
          tables_.pointers.lower_bound(gap.start) == tables_.pointers.lower_bound(gap.end))
        continue;
      const PieceId part = add(gap, Kind::variable);
      read_data(part);
      link(id, part, Link::use);
      mix(pieces_[id].hashes, pieces_[part].hashes);
    }
  }

  /// A jump table holds the distances from its own start to places in the function that uses it, or
  /// in the part of that function which was moved away as cold.
  bool read_jump_table(PieceId id, PieceId user) {
    const Extent extent = pieces_[id];
    std::string_view bytes = tables_.bytes_of(extent);
    for (std::int32_t distance = 0; bytes.size() >= sizeof distance;
         bytes.remove_prefix(sizeof distance)) {
      std::memcpy(&distance, bytes.data(), sizeof distance);
      const auto target = named_at(extent.start + distance);
      if (!target || pieces_[*target].kind != Kind::function ||
          !pieces_[*target].name.starts_with(pieces_[user].name))
        break;
      refer(id, {extent.start + distance});
    }
    return !pieces_[id].edges.empty();
  }

  std::vector<Piece>& pieces_;
  std::uint32_t file_;
  std::size_t salt_;  ///< For keys, since two files may have a piece of one name.
  const ElfTables& tables_;
  Imports& imports_;

  std::vector<PieceId> named_;  ///< In the order of their addresses.
  std::map<std::pair<std::uint64_t, std::uint64_t>, PieceId> unnamed_;
  LiteralBounds literals_;
  PieceId thread_locals_ = 0;
  PieceId any_table_ = 0;
  std::optional<PieceId> initial_locals_;
};

}  // namespace

std::string readable(const Piece& piece) {
  return boost::core::demangle(std::string(piece.name.substr(0, piece.name.find('.', 1))).c_str());
}

Graph make_graph(std::vector<File> files) {
  Graph graph{std::move(files), {}};
  Imports imports(graph.pieces);
  for (std::uint32_t file = 0; file != graph.files.size(); ++file)
    Cutter(graph, file, imports).cut();
  return graph;
}

}  // namespace tare::changes
