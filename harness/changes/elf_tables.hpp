// What the tables of an executable or a shared library say: its sections, its symbols, and the
// words of its data that hold addresses.
#pragma once

#include <map>
#include <stdexcept>

#include "changes/instructions.hpp"

namespace tare::changes {

/// A file that cannot be taken apart. The message says why, such as "it is stripped".
struct Opaque : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Contents { code, constants, variables };

struct Section : Extent {
  std::string_view name;
  std::string_view bytes;  ///< Empty if it starts out as zeros.
  Contents contents;
  std::uint64_t alignment;
};

struct Symbol : Extent {
  std::string_view name;
  std::string_view source;  ///< The file that a local symbol comes from.
  bool is_function;
};

/// A word that the loader sets to `address`, or to that much beyond the `symbol` if there is one.
struct Pointer {
  std::uint64_t address = 0;
  std::string_view symbol = {};
  bool is_thread_local = false;
};

/// All views are into the file's bytes.
struct ElfTables {
  programs::Machine machine = {};
  std::vector<Section> sections;  ///< Those that the program can use, in the order of addresses.
  std::vector<Symbol> symbols;    ///< Likewise in that order.
  std::vector<Symbol> exported;
  std::map<std::uint64_t, Pointer> pointers;  ///< By their own addresses.
  std::vector<std::uint64_t> resolvers;       ///< The functions that the loader itself calls.
  std::string_view thread_locals;             ///< What each thread's start out as.
  Extent absolute;                            ///< See `read_instructions`.
  Extent code;                                ///< The pages of the one executable segment.
  std::string_view code_bytes;

  /// Null if there is none.
  const Section* section_at(std::uint64_t address) const;
  /// As many as one section has of these.
  std::string_view bytes_of(Extent extent) const;
  Instructions instructions_in(Extent extent) const {
    return read_instructions(machine, bytes_of(extent), extent.start, absolute);
  }
};

/// A stripped file has no `symbols`. Throws Opaque.
ElfTables read_tables(std::string_view file);

}  // namespace tare::changes
