// The compiler's figures for each CUDA kernel. The build records them in a GPU suite, so that the
// driver can judge kernels without a GPU.
#pragma once

#include <string>
#include <vector>

namespace tare::suite {

/// What the compiler made of one CUDA kernel. All but the registers are bytes.
struct KernelFacts {
  int registers = 0;
  int stack = 0;
  int spills = 0;        ///< Spill stores and loads together.
  int widest_store = 0;  ///< To global memory.

  bool operator==(const KernelFacts&) const = default;
};

struct KernelRecord {
  std::string name;
  std::string arch;
  KernelFacts facts;
};

struct KernelRecords {
  std::string compiler;
  std::vector<KernelRecord> kernels;
  /// Thrust's and CUB's own. They change with the toolkit, so they are no cases.
  std::vector<KernelRecord> of_toolkit = {};
};

/// Filled before `main`, by the source that `tare_add_gpu_suite` generates.
KernelRecords& recorded_kernels();

}  // namespace tare::suite
