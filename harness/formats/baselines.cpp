#include "formats/baselines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cctype>

#include "formats/run_file.hpp"
#include "os/files.hpp"

namespace tare::results {
namespace {

namespace fs = std::filesystem;

std::string slug(const std::string& text) {
  std::string result;
  for (const unsigned char letter : text) {
    if (std::isalnum(letter) != 0 || letter == '_') {
      result += static_cast<char>(std::tolower(letter));
    } else if (!result.empty() && !result.ends_with('-')) {
      result += '-';
    }
  }
  if (result.ends_with('-')) result.pop_back();
  return result.empty() ? "unnamed" : result.substr(0, 100);
}

std::optional<Estimate> shortened(const std::optional<Estimate>& estimate) {
  if (!estimate) return std::nullopt;
  return {{rounded(estimate->value, 4), rounded(estimate->low, 4), rounded(estimate->high, 4)}};
}

/// 0 if the baseline is of another kind (CPU, GPU or compiler facts), and highest if it is exact.
int closeness(const Machine& stored, const Machine& machine) {
  if (stored.cpu.empty() != machine.cpu.empty() || stored.gpu.empty() != machine.gpu.empty()) {
    return 0;
  }
  return 1 + 4 * int{stored.same_hardware(machine)} + 2 * int{stored.compiler == machine.compiler} +
         int{stored.flags == machine.flags};
}

}  // namespace

std::vector<Baseline> baselines_in(const Run& run, const fs::path& file) {
  std::vector<Baseline> baselines;
  for (const Case& item : run.cases) {
    // A case with too few samples has a range and no interval, so nothing can be shown against it.
    if (item.outcome != Outcome::measured || item.verdict == Verdict::missing ||
        item.has_note("few-samples")) {
      continue;
    }
    // A Google Benchmark executable's cases have no variant, and their allocations are not counted.
    const bool counted = item.allocations || (item.alone && item.variant.empty());
    if (!item.kernel && !(item.time && counted && (item.reference || item.overhead))) {
      throw InputError(fmt::format(R"({}: {} lacks its "time", "allocations" or "overhead")",
                                   file.string(), item.name));
    }
    auto found = std::find_if(baselines.begin(), baselines.end(), [&](const Baseline& baseline) {
      return baseline.suite == item.suite && baseline.machine == item.machine;
    });
    if (found == baselines.end()) {
      found = baselines.insert(found, {file, item.suite, item.machine, {}});
    }
    found->cases.emplace(item.name, item);
  }
  return baselines;
}

std::vector<Baseline> read_baselines(const fs::path& folder, const std::string& suite) {
  std::vector<Baseline> baselines;
  if (!fs::is_directory(folder / slug(suite))) return baselines;
  std::vector<fs::path> files(fs::directory_iterator(folder / slug(suite)), {});
  std::sort(files.begin(), files.end());
  for (const fs::path& file : files) {
    if (file.extension() != ".json" || file.filename().string().starts_with('.')) continue;
    for (Baseline& baseline : baselines_in(read_run(file), file)) {
      if (baseline.suite == suite) baselines.push_back(std::move(baseline));
    }
  }
  return baselines;
}

const Baseline* closest(const std::vector<Baseline>& baselines, const std::string& suite,
                        const Machine& machine) {
  const Baseline* best = nullptr;
  int best_closeness = 0;
  for (const Baseline& baseline : baselines) {
    if (baseline.suite == suite && closeness(baseline.machine, machine) > best_closeness) {
      best = &baseline;
      best_closeness = closeness(baseline.machine, machine);
    }
  }
  return best;
}

fs::path baseline_path(const fs::path& folder, const std::string& suite, const Machine& machine) {
  const std::string identity = fmt::format("{}\n{}\n{}\n{}\n{}", suite, machine.cpu, machine.gpu,
                                           machine.compiler, machine.flags);
  boost::crc_32_type hash;
  hash.process_bytes(identity.data(), identity.size());
  const std::string hardware = machine.gpu.empty() ? machine.cpu : machine.gpu;
  return folder / slug(suite) /
         fmt::format("{}-{:08x}.json", slug(hardware + " " + machine.compiler), hash.checksum());
}

Case baseline_entry(const Case& judged, const std::string& reason) {
  Case entry = judged;
  entry.time_samples.clear();
  entry.overhead_samples.clear();
  entry.change_samples.clear();
  entry.base.reset();
  entry.verdict.reset();
  entry.change.reset();
  entry.budget.reset();
  entry.notes.clear();
  entry.time = shortened(judged.time);
  entry.overhead = shortened(judged.overhead);
  entry.reason = reason;
  return entry;
}

void write_baseline_file(const fs::path& file, const std::vector<Baseline>& baselines) {
  Run run;
  for (const Baseline& baseline : baselines) {
    if (baseline.file != file) continue;
    if (!run.machine) run.machine = baseline.machine;
    for (const auto& [name, item] : baseline.cases) run.cases.push_back(item);
  }
  write_file(file, to_json(run));
}

}  // namespace tare::results
