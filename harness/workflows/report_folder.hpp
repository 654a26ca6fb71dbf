// A report's folder may hold the user's own files too.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

namespace tare::workflows {

/// Every file that a report can have, by its name, with its contents if this report has it.
using ReportFiles = std::map<std::string, std::optional<std::string>>;

/// Takes the place of an earlier report. Throws InputError, having written nothing, if it would
/// replace a file that tare did not write.
void replace_report(const std::filesystem::path& folder, const ReportFiles& files);

}  // namespace tare::workflows
