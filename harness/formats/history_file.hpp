#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "statistics/change_points.hpp"

// What `tare history` finds, in memory and on disk. docs/history.md lists the fields.
namespace tare::results {

/// One result file.
struct Source {
  std::string file;
  std::string date;  ///< The commit's, or else the run's.
  std::string commit;

  bool operator==(const Source&) const = default;
};

/// `time` is the values of the metric, where the runs have one.
enum class Quantity { overhead, time };
inline constexpr std::array<std::string_view, 2> quantity_names = {"overhead", "time"};

/// One case on one machine class, over the runs. Every index is into `History::runs`.
struct Track {
  Quantity quantity = Quantity::time;
  std::vector<std::size_t> runs;
  std::vector<double> values;
  std::vector<statistics::Stretch> levels;
  std::vector<statistics::Shift> steps;  ///< Above 1 is worse, for every metric.
  std::optional<statistics::Shift> drift;
};

struct History {
  std::vector<Source> runs;  ///< Oldest first.
  /// Each case as it stands, once for each machine class. Its `change` is against an earlier level.
  Run standing;
  std::vector<Track> tracks;  ///< One for each of those cases.
};

/// The classes of the cases, in order of first appearance.
std::vector<Machine> machine_classes(const std::vector<Case>& cases);

std::string to_json(const History& history);

/// Nothing if the file is valid JSON of another kind. Throws InputError.
std::optional<History> read_history(const std::filesystem::path& path);

}  // namespace tare::results
