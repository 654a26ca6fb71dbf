// nvbench's JSON, read into tare's model. docs/nvbench.md says what becomes of each part.
#pragma once

#include "formats/fields.hpp"
#include "model/run.hpp"

namespace tare::formats {

/// `json` is the contents of `path`. A measured case without a `time` has the note `unusable`.
/// Throws InputError.
Run read_nvbench(const Json& json, const std::filesystem::path& path, const Metric& metric);

/// Gives a case of nvbench's another suite. If its file had several models of GPU, each still has a
/// suite of its own.
void rename_nvbench_suite(CaseInfo& info, const std::string& name);

}  // namespace tare::formats
