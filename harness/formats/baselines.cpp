#include "formats/baselines.hpp"

#include <cctype>

#include "formats/fields.hpp"
#include "formats/result_files.hpp"
#include "os/files.hpp"

namespace tare::formats {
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

}  // namespace

std::vector<Baseline> baselines_in(Run run, const fs::path& file, const Renames& renames) {
  if (!run.metric.is_time()) {
    throw InputError(
        fmt::format("{} holds {}, and a baseline is of times", file.string(), run.metric.name));
  }
  std::erase_if(run.cases, [](const Case& item) { return !item.head.measured(); });
  renames.apply(run.cases);
  std::vector<Baseline> baselines;
  for (const Case& item : run.cases) {
    // A case with too few samples has a range and no interval, so nothing can be shown against it.
    if (item.has_note(NoteCode::few_samples)) continue;
    // A Google Benchmark program's cases have no variant, and their allocations may be uncounted.
    const CaseInfo& info = item.info;
    const bool counted = item.head.counts.contains("allocations") || info.variant.empty();
    if (!info.kernel && !(item.head.time && counted && (info.reference || item.head.overhead))) {
      throw InputError(fmt::format(R"({}: {} lacks its "time", "allocations" or "overhead")",
                                   file.string(), info.name));
    }
    Baseline* own = own_baseline(baselines, info);
    if (own == nullptr) own = &baselines.emplace_back(Baseline{file, info.suite, info.machine});
    own->cases.emplace(info.name, item);
  }
  return baselines;
}

Baseline* own_baseline(std::vector<Baseline>& baselines, const CaseInfo& info) {
  for (Baseline& baseline : baselines) {
    if (baseline.suite == info.suite && baseline.machine == info.machine) return &baseline;
  }
  return nullptr;
}

std::vector<Baseline> read_baselines(const fs::path& folder, const std::string& suite,
                                     const Renames& renames) {
  std::vector<Baseline> baselines;
  if (!fs::is_directory(folder / slug(suite))) return baselines;
  for (const fs::path& file :
       std::set<fs::path>(fs::directory_iterator(folder / slug(suite)), {})) {
    if (!is_baseline_name(file)) continue;
    for (Baseline& baseline : baselines_in(read_run(file), file, renames)) {
      if (baseline.suite == suite) baselines.push_back(std::move(baseline));
    }
  }
  return baselines;
}

bool is_baseline_name(const fs::path& file) {
  return file.extension() == ".json" && !file.filename().string().starts_with('.');
}

fs::path baseline_path(const fs::path& folder, const std::string& suite,
                       const MachineClass& machine) {
  const auto& [cpu, gpu, compiler, flags] = machine;
  const std::string sum =
      checksum(fmt::format("{}\n{}\n{}\n{}\n{}", suite, cpu, gpu, compiler, flags));
  return folder / slug(suite) /
         (slug((gpu.empty() ? cpu : gpu) + " " + compiler) + "-" + sum + ".json");
}

Case baseline_entry(const Case& judged) {
  Case entry{judged.info, judged.head};
  entry.head.forget_samples();
  // Other counters may move with the time, and gate nothing.
  auto& details = entry.head.counter_details;
  std::erase_if(details, [](auto& each) { return each.second.worse == Worse::neither; });
  std::erase_if(entry.head.counters, [&](auto& each) { return !details.contains(each.first); });
  std::erase_if(entry.head.notes, [](const Note& note) { return !note.is(of_method); });
  entry.head.check = Check::passed;
  Observation& seen = entry.head;
  for (auto* figure : {&seen.time, &seen.overhead, &seen.host.time, &seen.host.overhead}) {
    if (*figure) *figure = rounded(**figure, 4);
  }
  return entry;
}

void write_baseline_file(const fs::path& file, const std::vector<Baseline>& baselines) {
  Run run;
  for (const Baseline& baseline : baselines) {
    if (baseline.file != file) continue;
    if (!run.machine) run.machine = baseline.machine;
    for (const auto& [name, item] : baseline.cases) run.cases.push_back(item);
  }
  os::write_file(file, to_json(run));
}

}  // namespace tare::formats
