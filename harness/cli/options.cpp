#include "cli/options.hpp"

#include <CLI/CLI.hpp>
#include <charconv>
#include <map>
#include <sstream>

#include "judge/budgets.hpp"

namespace tare::cli {
namespace {

using Reader = std::function<void(const std::string&)>;

/// An option with a reader of its own, whose errors are given the option's name.
CLI::Option* add(CLI::App& app, const std::string& name, const char* type, const char* help,
                 const Reader& read) {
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

template <class Path>
CLI::Option* add_path(CLI::App& app, const std::string& name, const char* type, const char* help,
                      Path& path) {
  return add(app, name, type, help, [&path](const std::string& text) {
    if (text.empty()) throw InputError("the path is empty");
    path = text;
  });
}

double parse_seconds(const std::string& text) {
  static const std::map<std::string, double> units = {{"", 1},   {"ms", 1e-3}, {"s", 1},
                                                      {"m", 60}, {"min", 60},  {"h", 3600}};
  double amount = 0;
  const auto [unit, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
  const auto scale = units.find(CLI::detail::trim_copy(unit));
  if (error != std::errc() || scale == units.end() || !(amount > 0 && amount < 1e6)) {
    throw InputError("expected a time such as 500ms, 60s or 10m, not '" + text + "'");
  }
  return amount * scale->second;
}

std::uint64_t parse_whole(const std::string& text) {
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || *stop != '\0') {
    throw InputError("expected a whole number, not '" + text + "'");
  }
  return value;
}

void read_axis(const std::string& text, measure::Selection& selection) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals + 1 == text.size()) {
    throw InputError("expected NAME=VALUE,... such as rank=5,6, not '" + text + "'");
  }
  auto& values = selection.axes[CLI::detail::trim_copy(text.substr(0, equals))];
  for (const std::string& value : CLI::detail::split(text.substr(equals + 1), ',')) {
    values.push_back(CLI::detail::trim_copy(value));
  }
}

void read_shard(const std::string& text, measure::Selection& selection) {
  const auto parts = CLI::detail::split(text, '/');
  if (parts.size() == 2) {
    selection.shard = parse_whole(parts[0]);
    selection.shards = parse_whole(parts[1]);
  }
  if (parts.size() != 2 || selection.shard < 1 || selection.shard > selection.shards) {
    throw InputError("expected K/N with K from 1 to N, not '" + text + "'");
  }
}

void add_selection(CLI::App& app, Options& options) {
  auto& selection = options.selection;
  app.add_option("SUITE", options.suites, "Names or paths of suites (default: core and gpu)");
  add(app, "--filter", "REGEX", "Only the cases whose names contain a match",
      [&](const std::string& text) { selection.filter = results::Pattern(text); });
  add(app, "--axis", "NAME=V,...", "Select values of an axis, or set sizes; may be repeated",
      [&](const std::string& text) { read_axis(text, selection); })
      ->take_all();
  add(app, "--profile", "NAME", "nightly adds the large sizes", [&](const std::string& text) {
    selection.nightly = text == "nightly";
  })->check(CLI::IsMember({"default", "nightly"}));
  add(app, "--shard", "K/N", "The Kth of N parts of the cases, from 1",
      [&](const std::string& text) { read_shard(text, selection); });
  add(app, "--timeout", "TIME", "A case that is silent for this long has failed (default: 20s)",
      [&](const std::string& text) { options.timeout = parse_seconds(text); });
}

void add_baselines(CLI::App& app, Options& options) {
  add_path(app, "--baselines", "DIR", "Where baselines are kept (default: baselines)",
           options.baselines);
  add_path(app, "--baseline", "FILE", "This baseline, instead of the machine class's",
           options.baseline);
}

void add_measuring(CLI::App& app, Options& options) {
  add_path(app, "--budgets", "FILE", "Budgets (default: budgets.json among the baselines)",
           options.budgets);
  add_path(app, "--results", "DIR", "Where runs are stored (default: results)", options.results);
  add_path(app, "--json", "FILE", "Write the results here too", options.json);
  add(app, "--seed", "N", "For the order of cases and slices (default: random)",
      [&](const std::string& text) { options.seed = parse_whole(text); });
  add(app, "--max-time", "TIME", "For the whole measurement, such as 60s or 10m",
      [&](const std::string& text) { options.max_time = parse_seconds(text); });
  app.add_flag("--require-gpu", options.require_gpu, "Exit with 3 if GPU cases are skipped");
}

void add_judging(CLI::App& app, Options& options) {
  add(app, "--threshold", "PERCENT", "The change that counts, such as 3%; overrides the budgets'",
      [&](const std::string& text) { options.threshold = judge::parse_percentage(text); });
  add(app, "--fail-on", "WHAT,...", "Exit with 1 on these too",
      [&](const std::string& text) { options.fail_on.insert(text); })
      ->delimiter(',')
      ->take_all()
      ->check(CLI::IsMember({"inconclusive", "missing", "no-baseline"}));
  app.add_flag("--gate-time", options.gate_time,
               "Let absolute times fail the run, on a dedicated machine");
  app.add_flag("-v,--verbose", options.verbose, "One row for each case");
}

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv, std::ostream& out) {
  Options options;
  options.program = argv[0];
  CLI::App app("Weighs what an array abstraction costs over the raw loop.", "tare");
  app.set_version_flag("--version", "tare " TARE_VERSION);
  const auto command = [&](CLI::App& parent, const char* name, const char* help, Command which) {
    CLI::App* added = parent.add_subcommand(name, help);
    added->callback([&options, which] { options.command = which; });
    add_selection(*added, options);
    return added;
  };

  CLI::App* list = command(app, "list", "Show the cases and their axes", Command::list);
  add_path(*list, "--json", "FILE", "Write the cases here too", options.json);

  CLI::App* run = command(app, "run", "Measure, store, and judge against budgets and the baseline",
                          Command::run);
  add_baselines(*run, options);
  add_measuring(*run, options);
  add_judging(*run, options);

  CLI::App* baseline = app.add_subcommand("baseline", "Record or inspect this machine's baseline");
  CLI::App* update =
      command(*baseline, "update", "Measure the cases and store them", Command::baseline_update);
  add_baselines(*update, options);
  add_measuring(*update, options);
  update->add_option("--reason", options.reason, "Stored with each entry; needed to replace one");
  add_path(*update, "--from", "FILE", "Take this result file instead of measuring", options.from);
  update->add_flag("--adopt-budgets", options.adopt_budgets,
                   "Give variants that have no budget one, from today's overhead");
  add_baselines(*command(*baseline, "show", "Print the stored entries", Command::baseline_show),
                options);

  app.require_subcommand(0, 1);
  baseline->require_subcommand(0, 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) throw InputError(std::string(error.what()) + " (see --help)");
    app.exit(error, out, out);
    return std::nullopt;
  }
  if (app.get_subcommands().empty())
    throw InputError("expected list, run or baseline (see --help)");
  if (baseline->parsed() && baseline->get_subcommands().empty()) {
    throw InputError("expected baseline update or baseline show");
  }
  return options;
}

}  // namespace tare::cli
