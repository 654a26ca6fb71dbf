// Reads what nvcc says about each kernel. It needs no GPU, and the same input gives the same
// figures. The build stores them in a GPU suite, where the driver finds them.
#pragma once

#include <string>
#include <vector>

#include "tare/suite/kernel_record.hpp"

namespace tare::compiled {

/// One record for each kernel and architecture in `ptxas_log`, the output of `ptxas -v`. `ptx`
/// holds the modules from which it was made. Throws if the two do not agree, or a figure is
/// missing.
std::vector<suite::KernelRecord> read_kernel_facts(const std::string& ptxas_log,
                                                   const std::vector<std::string>& ptx);

/// A kernel's name without namespaces and parameters, such as `pattern_fill<unsigned_int>`.
std::string short_name(const std::string& symbol);

/// Sorts the records, drops those of a kernel that several files instantiate, numbers the
/// different kernels that share a short name, and sets the toolkit's own apart.
suite::KernelRecords with_short_names(const std::vector<suite::KernelRecord>& records);

}  // namespace tare::compiled
