#pragma once

#include "cli/commands.hpp"

namespace tare::cli {

/// Whether `--require-gpu` was given and a GPU case did not run.
bool lacks_required_gpu(const Run& run, const Options& options);

ExitStatus status_of(const Run& run, const Options& options);

/// Stores a judged run or comparison, prints its table and its summary, and chooses the exit
/// status.
ExitStatus publish(const Run& run, const Options& options, const Console& console);

}  // namespace tare::cli
