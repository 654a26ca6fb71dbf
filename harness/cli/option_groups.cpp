#include "cli/option_groups.hpp"

#include <unistd.h>

#include <charconv>

#include "formats/rule_files.hpp"

namespace tare::cli {
namespace {

template <class Seconds>
void add_time(CLI::App& app, const char* name, const char* help, Seconds& seconds) {
  const std::map<std::string, double> units = {
      {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  app.add_option(name, seconds, help)
      ->type_name("TIME")
      ->transform(CLI::AsNumberWithUnit(units).description(""))
      ->check(CLI::Range(1e-6, 4e9).description(""));
}

/// In decimal, where CLI11 would read 010 as 8.
std::uint64_t parse_whole(const std::string& text) {
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || *stop != '\0')
    throw InputError("expected a whole number, not '" + text + "'");
  return value;
}

void read_axis(const std::string& text, Selection& selection) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals + 1 == text.size()) {
    throw InputError("expected NAME=VALUE,... such as rank=5,6, not '" + text + "'");
  }
  auto& values = selection.axes[CLI::detail::trim_copy(text.substr(0, equals))];
  for (const std::string& value : CLI::detail::split(text.substr(equals + 1), ',')) {
    values.push_back(CLI::detail::trim_copy(value));
  }
}

/// Not a pipe, which only the first launch could read.
std::filesystem::path readable_file(const std::string& path) {
  if (!std::filesystem::exists(path)) throw InputError("there is no file " + path);
  if (!std::filesystem::is_regular_file(path) || access(path.c_str(), R_OK) != 0)
    throw InputError(path + " is not a file that can be read again for each launch");
  return std::filesystem::canonical(path);
}

Shard parse_shard(const std::string& text) {
  const auto parts = CLI::detail::split(text, '/');
  const std::uint64_t index = parts.size() == 2 ? parse_whole(parts[0]) : 0;
  if (index < 1 || index > parse_whole(parts[1]) || parse_whole(parts[1]) > 1'000'000) {
    throw InputError("expected K/N with K from 1 to N, and N up to a million, not '" + text + "'");
  }
  return {static_cast<int>(index), std::stoi(parts[1])};
}

std::size_t parse_jobs(const std::string& text) {
  const std::size_t jobs = parse_whole(text);
  const std::size_t cores = os::physical_cores().size();
  if (jobs >= 1 && jobs <= cores) return jobs;
  throw InputError(fmt::format(
      "each job needs a physical core, so give 1 to {} here; --shard spreads cases over machines",
      cores));
}

}  // namespace

CLI::Option* add(CLI::App& app, const std::string& name, const char* type, const char* help,
                 const std::function<void(const std::string&)>& read) {
  const auto read_all = [name, read](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) read(value);
    } catch (const InputError& error) {
      throw InputError(name + ": " + error.what());
    }
    return true;
  };
  return app.add_option(name, read_all, help)->type_name(type);
}

void add_filter(CLI::App& app, Pattern& filter) {
  add(app, "--filter", "REGEX", "Only the cases whose names contain a match",
      [&](auto& text) { filter = Pattern(text); });
}

void add_axis(CLI::App& app, Selection& selection, const char* help) {
  const auto read = [&](const std::string& text) { read_axis(text, selection); };
  add(app, "--axis", "NAME=V,...", help, read)->take_all();
}

void add_metric(CLI::App& app, std::optional<Metric>& metric) {
  add(app, "--metric", "NAME[:higher|:lower]",
      "What to judge in a command or another tool's results, and which way is better (default: "
      "real_time)",
      [&](auto& text) { metric = parse_metric(text); });
}

void add_threshold(CLI::App& app, std::optional<double>& threshold) {
  add(app, "--threshold", "PERCENT",
      "The smallest change that counts, such as 3%; overrides budgets.json",
      [&](auto& text) { threshold = formats::parse_percentage(text); });
}

void add_json(CLI::App& app, std::optional<workflows::Path>& json) {
  add_path(app, "--json", "FILE", "Write the results here too", json);
}

void add_selection(CLI::App& app, workflows::Measuring& measuring) {
  Selection& selection = measuring.selection;
  add_filter(app, selection.filter);
  add_axis(app, selection, "Select values of an axis, or set sizes; may be repeated");
  add(app, "--profile", "NAME", "With nightly, the large sizes are measured too", [&](auto& text) {
    selection.nightly = text == "nightly";
  })->check(CLI::IsMember({"default", "nightly"}));
  app.add_flag_callback(
      "--cold", [&] { selection.cold = measuring.sources.settings.cold = true; },
      "Empty the caches before each call of a tare suite");
  add(app, "--shard", "K/N", "Measure only part K of N; the first is 1/N",
      [&](auto& text) { selection.shard = parse_shard(text); });
  add_time(app, "--timeout", "A case that is silent for this long has failed (default: 20s)",
           measuring.sources.settings.timeout);
  programs::Settings& settings = measuring.sources.settings;
  add(app, "--cases", "REGEX",
      "Read any program's output, with the groups name, value and unit; none makes a command one "
      "case",
      [&](const std::string& text) {
        settings.is_one_case = text == "none";
        if (!settings.is_one_case) settings.cases.emplace(text);
      });
  add(app, "--command", "COMMAND",
      "Run this shell command in each side's folder, instead of suites",
      [&](auto& text) { settings.command = text; });
  add(app, "--input", "FILE", "The standard input of every launch (default: empty)",
      [&](auto& text) { measuring.sources.settings.input = readable_file(text); });
}

void add_effort(CLI::App& app, workflows::Measuring& measuring) {
  add(app, "--seed", "N", "Fix the order of cases and slices (default: random)",
      [&](auto& text) { measuring.seed = parse_whole(text); });
  add_time(app, "--max-time", "The time limit of the whole measurement, such as 60s or 10m",
           measuring.max_time);
  add_time(app, "--window",
           "Slow calls count if they come this often (default: 100ms, or 20ms in a default run)",
           measuring.window);
  add(app, "--jobs", "N", "Launches at once, each on a physical core (default: 1, or 2 to compare)",
      [&](auto& text) { measuring.jobs = parse_jobs(text); });
  add(app, "--prepare", "COMMAND", "An untimed shell command before each run of a timed one",
      [&](auto& text) { measuring.sources.settings.prepare = text; });
  app.add_flag("--fixed-layout", measuring.sources.settings.fixed_layout,
               "Run the code where the linker put it, instead of moving it for each launch");
  app.add_flag("--whole-launches", measuring.sources.settings.whole_launches,
               "Run other frameworks' programs one at a time, with nothing preloaded");
}

void add_cache(CLI::App& app, workflows::Path& folder, std::uintmax_t& limit) {
  add_path(app, "--cache", "DIR", "Where revisions are built (default: ~/.cache/tare)", folder)
      ->envname("TARE_CACHE");
  app.add_option("--cache-limit", limit, "The most that the cache keeps (default: 10GB)")
      ->type_name("SIZE")
      ->transform(CLI::AsSizeValue(true).description(""))
      ->envname("TARE_CACHE_LIMIT");
}

void add_building(CLI::App& app, revisions::Builder& builder) {
  app.add_option("--build", builder.command,
                 "The shell command that builds a revision (default: CMake, into build/)")
      ->type_name("COMMAND")
      ->envname("TARE_BUILD_COMMAND");
  add(app, "--take", "[REV:]PATH",
      "Give both sides this file or folder as the head or REV has it; may be repeated",
      [&](auto& text) { builder.taken.push_back(text); })
      ->take_all();
  app.add_flag("--no-added-flags", builder.adds_no_flags,
               "Build revisions without tare's flags for aligned loops and line tables");
  add_cache(app, builder.cache, builder.cache_limit);
  app.add_flag("--rebuild", builder.rebuild, "Build revisions anew, whatever the cache holds");
}

void add_rule_files(CLI::App& app, workflows::Judging& judging) {
  add_path(app, "--baselines", "DIR", "Where baselines and budgets are kept (default: baselines)",
           judging.baselines);
  add_path(app, "--budgets", "FILE",
           "Use these budgets (default: budgets.json among the baselines)", judging.budgets);
}

void add_strictness(CLI::App& app, judge::Strictness& strictness, bool* count) {
  add(app, "--fail-on", "WHAT,...", "Exit with 1 if any of these occurs",
      [&strictness, count](auto& text) {
        strictness.fail_on.insert(text);
        if (count != nullptr && text == "instructions") *count = true;
      })
      ->delimiter(',')
      ->take_all()
      ->check(CLI::IsMember({"inconclusive", "missing", "no-baseline", "instructions"}));
  add_require_gpu(app, strictness);
}

void add_require_gpu(CLI::App& app, judge::Strictness& strictness) {
  app.add_flag("--require-gpu", strictness.require_gpu, "Exit with 3 if GPU cases are skipped");
}

}  // namespace tare::cli
