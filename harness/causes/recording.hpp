// The driver's end of protocol/samples.hpp: it has a program run one case under the sampler.
#pragma once

#include <span>

#include "os/shared_memory.hpp"
#include "programs/program.hpp"
#include "protocol/samples.hpp"

namespace tare::causes {

/// A byte of a file. The path is empty for code that a program made as it ran.
struct FileOffset {
  std::string_view path;
  std::uint64_t offset = 0;
};

class Recording final : programs::Sampler {
 public:
  /// What was sampled until an os::TimeLimit ended stands. Throws std::runtime_error with the
  /// reason why there are no samples, or os::Interrupted.
  Recording(programs::Program& program, const programs::SampledCase& wanted);

  /// One whose `depth` is 0 was not completed.
  std::span<const protocol::samples::Sample> samples() const;
  FileOffset locate(std::uint32_t image, std::uint64_t address) const;
  double huge_page_bytes() const { return static_cast<double>(shared_->huge_page_bytes); }

  double operations = 0;         ///< Those that the samples cover, or 0 if that is not known.
  bool has_other_cases = false;  ///< They cover a run of several, and count that as an operation.

 private:
  struct Mapping {
    std::uint64_t end;
    std::uint64_t offset;
    std::string path;
  };

  void watch(os::Invocation& program) const override;
  void set_timed(bool is_timed) override;
  void include_other_cases() override { has_other_cases = true; }
  void read_maps();

  os::Descriptor library_;
  std::optional<os::SharedMemory> memory_;
  protocol::samples::Shared* shared_ = nullptr;
  /// By their images and their first addresses.
  std::map<std::pair<std::uint32_t, std::uint64_t>, Mapping> mappings_;
};

}  // namespace tare::causes
