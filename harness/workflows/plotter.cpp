#include "workflows/plotter.hpp"

#include "os/command.hpp"
#include "os/files.hpp"
#include "os/host.hpp"

namespace tare::workflows {
namespace {

namespace fs = std::filesystem;

/// The archive brings a Python, and the wheel lies beside one. The system's matplotlib belongs to
/// the system's Python, which another often hides on PATH.
std::vector<std::string> interpreters() {
  const std::string chosen = os::variable("TARE_PYTHON");
  if (chosen.empty()) {
    return {home_of_plots() / "python", os::own_folder() / "python3", "python3",
            "/usr/bin/python3"};
  }
  return {fs::path(chosen).has_parent_path() ? fs::absolute(chosen).string() : chosen};
}

}  // namespace

fs::path home_of_plots() {
  const fs::path driver = os::own_folder();
  return fs::exists(driver / "plots/tare_plots") ? driver / "plots"
                                                 : driver / TARE_DATA_FROM_DRIVER;
}

std::optional<std::string> draw_plots(const std::string& json, const fs::path& folder) {
  const fs::path home = home_of_plots();
  if (!fs::exists(home / "tare_plots")) {
    return "There are no plots, since " + (home / "tare_plots").lexically_normal().string() +
           " is missing: install tare whole.";
  }
  const fs::path input = fs::absolute(folder / "plotted.json");
  os::write_file(input, json);
  for (const std::string& python : interpreters()) {
    // Python and matplotlib both read files from the working directory, which may be anyone's.
    const os::Finished finished =
        os::run_command({.words = {python, "-B", "-m", "tare_plots", input, input.parent_path()},
                         .folder = home,
                         .environment = {"PYTHONSAFEPATH", "MPLBACKEND=agg"},
                         .timeout = 120});
    if (finished.ok()) return std::nullopt;
    if (finished.out.starts_with("drawing")) {
      return os::with_last_words("Drawing the plots " + finished.failure, finished.err, 150);
    }
  }
  return "For plots, install matplotlib (apt install python3-matplotlib), or set TARE_PYTHON to a "
         "Python that has it.";
}

}  // namespace tare::workflows
