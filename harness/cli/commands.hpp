// Each command runs its workflow, prints the result, and returns the gate for `main` to exit with.
#pragma once

#include <variant>

#include "cli/console.hpp"
#include "workflows/workflows.hpp"

namespace tare::cli {

using Request =
    std::variant<workflows::ListRequest, workflows::RunRequest, workflows::UpdateRequest,
                 workflows::ShowRequest, workflows::RetireRequest, workflows::CompareRequest,
                 workflows::ExplainRequest, workflows::BisectRequest, workflows::CalibrateRequest,
                 workflows::HistoryRequest, workflows::MergeRequest, workflows::ReportRequest,
                 workflows::ExportRequest, workflows::CacheRequest>;

/// Nothing if it only had to print the help or the version. Throws InputError for wrong usage.
std::optional<Request> parse_options(int argc, const char* const* argv, report::Style& style);

Gate execute(const Request& request, const Console& console);

}  // namespace tare::cli
