#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "programs/google_benchmark/program.hpp"

namespace tare::measure {

/// An executable that holds cases: a tare suite, or a Google Benchmark program.
class Target {
 public:
  /// Throws InputError if it answers as neither.
  Target(const std::filesystem::path& path, Settings settings);
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;

  const std::string& name() const { return name_; }
  const Executable& executable() const { return executable_; }
  const Settings& settings() const { return settings_; }
  const protocol::Catalog& catalog() const { return catalog_; }

  /// Null for a tare suite.
  BenchmarkProgram* program() { return program_ ? &*program_ : nullptr; }

  std::unique_ptr<Session> launch();
  std::vector<std::string> serving_arguments() const;

  /// The warning that is due if it had to run without fresh copies.
  std::optional<Note> copy_note() const;

 private:
  Invocation serving();

  std::string name_;
  Executable executable_;
  Settings settings_;
  std::optional<BenchmarkProgram> program_;
  protocol::Catalog catalog_;
};

}  // namespace tare::measure
