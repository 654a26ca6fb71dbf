// An executable or a library, and what lies at each of its addresses. It reads only what it is
// asked for, and keeps the answers.
#pragma once

#include <memory>
#include <optional>

#include "causes/machine_code.hpp"
#include "causes/profile.hpp"
#include "changes/instructions.hpp"

namespace tare::causes {

/// A function as the compiler emitted it, with all that it inlined.
struct MachineFunction {
  std::string name;  ///< Empty in a stripped file.
  changes::Extent extent;
  std::size_t hash = 0;                        ///< The same wherever the linker put it.
  std::vector<Instruction> instructions = {};  ///< None for an unknown processor.

  /// The last that starts at or before the address. Null if there is none.
  const Instruction* instruction_at(std::uint64_t address) const;
};

/// Addresses are those that the file was linked with. One that cannot be read has no names.
class ObjectFile {
 public:
  explicit ObjectFile(const std::filesystem::path& path);
  ObjectFile(const ObjectFile&) = delete;
  ObjectFile& operator=(const ObjectFile&) = delete;
  ~ObjectFile();

  /// The system's libraries, and those that tare preloads. Their source is of no interest.
  bool is_system() const { return is_system_; }
  std::uint64_t address_of(std::uint64_t offset) const;
  const MachineFunction& function_at(std::uint64_t address);
  /// The inlined functions, the innermost first, and then the one that holds them.
  const std::vector<Step>& steps_at(std::uint64_t address);
  /// The function of another file that this call leads to. Null if it leads to none.
  const Step* import_of(const Instruction& call);

 private:
  struct Contents;

  std::string line_of(const Frame& frame);

  std::filesystem::path path_;
  bool is_system_;
  std::unique_ptr<Contents> contents_;
  std::map<std::uint64_t, MachineFunction> functions_;  ///< By their first addresses.
  std::map<std::uint64_t, std::vector<Step>> steps_;
  std::map<std::uint64_t, std::optional<Step>> imports_;  ///< By the addresses of the calls.
  std::map<std::string, std::vector<std::string>> sources_;
};

/// The files that one side has used. It must outlive the profiles that were made with it.
class ObjectFiles {
 public:
  ObjectFile& operator[](std::string_view path) {
    auto found = files_.find(path);
    if (found == files_.end()) found = files_.try_emplace(std::string(path), path).first;
    return found->second;
  }

 private:
  std::map<std::string, ObjectFile, std::less<>> files_;
};

}  // namespace tare::causes
