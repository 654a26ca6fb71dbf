// A program and its own libraries, cut into pieces: functions, constants and variables. Each piece
// has a hash that does not depend on any address, and an edge to every piece that it refers to.
#pragma once

#include <array>
#include <string>

#include "changes/elf_tables.hpp"

namespace tare::changes {

using PieceId = std::uint32_t;

enum class Kind : std::uint8_t {
  function,
  constant,
  variable,
  import,  ///< A name that the loader looks up. Its edges lead to the definitions that are known.
};

enum class Link : std::uint8_t {
  call,     ///< Or a jump, to a function's first instruction.
  address,  ///< Of a function's first instruction, or of an import.
  use,      ///< Of data, or of a place inside a function.
  beside,   ///< The address lies just outside the target, and may be meant for it.
};

struct Edge {
  PieceId target;
  Link link;

  auto operator<=>(const Edge&) const = default;
};

/// A stamp is a commit's hash, a date or a time of day, within a text.
enum Strictness : std::uint8_t { exact, without_stamps };
using Hashes = std::array<std::size_t, 2>;  ///< By `Strictness`.

struct Piece : Extent {
  Kind kind = Kind::function;
  std::uint32_t file = 0;
  std::string_view name = {};
  /// The same for the same piece of another build. A piece without a name has none, and is part of
  /// the hash of whatever refers to it.
  std::size_t key = 0;
  /// Of its bytes, and of which pieces it refers to where. What is in those does not count.
  Hashes hashes = {};
  std::vector<Edge> edges = {};
  bool is_used_at_start = false;  ///< The loader reads or calls it.
};

/// Its name as the source has it.
std::string readable(const Piece& piece);

/// The import that stands for an instruction which changes how later arithmetic is done.
inline constexpr std::string_view arithmetic_mode = "fesetenv";

struct File {
  std::string name;  ///< Empty for the executable.
  ElfTables tables;
  /// A runtime is trusted wherever it lies, and not only in the system's folders: its state is no
  /// case's data, and it uses no file by itself.
  bool is_runtime = false;
};

struct Graph {
  std::vector<File> files;
  std::vector<Piece> pieces;
};

/// A stripped file is one piece, which counts as used at the start.
Graph make_graph(std::vector<File> files);

}  // namespace tare::changes
