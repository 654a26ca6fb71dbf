// Starts the Python package that draws the plots of a report.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace tare::workflows {

/// The folder with the package and with the site's scripts: in a build folder, or else where they
/// are installed.
std::filesystem::path home_of_plots();

/// Has the package tare_plots draw `json`, a result or a history as tare writes it, into `folder`.
/// Returns what to tell the user if it could not.
std::optional<std::string> draw_plots(const std::string& json, const std::filesystem::path& folder);

}  // namespace tare::workflows
