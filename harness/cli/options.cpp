#include "cli/options.hpp"

#include <CLI/CLI.hpp>

#include "cli/option_values.hpp"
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

void add_filter(CLI::App& app, Options& options) {
  add(app, "--filter", "REGEX", "Only the cases whose names contain a match",
      [&](const std::string& text) { options.selection.filter = Pattern(text); });
}

void add_selection(CLI::App& app, Options& options) {
  auto& selection = options.selection;
  add_filter(app, options);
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

void add_suites(CLI::App& app, Options& options) {
  app.add_option("SUITE", options.suites, "Names or paths of suites (default: core and gpu)");
  add_selection(app, options);
}

void add_baselines(CLI::App& app, Options& options) {
  add_path(app, "--baselines", "DIR", "Where baselines and budgets are kept (default: baselines)",
           options.baselines);
}

void add_baseline(CLI::App& app, Options& options) {
  add_baselines(app, options);
  add_path(app, "--baseline", "FILE", "This baseline, instead of the machine class's",
           options.baseline);
}

void add_json(CLI::App& app, Options& options) {
  add_path(app, "--json", "FILE", "Write the results here too", options.json);
}

void add_measuring(CLI::App& app, Options& options) {
  add_json(app, options);
  add(app, "--seed", "N", "For the order of cases and slices (default: random)",
      [&](const std::string& text) { options.seed = parse_whole(text); });
  add(app, "--max-time", "TIME", "For the whole measurement, such as 60s or 10m",
      [&](const std::string& text) { options.max_time = parse_seconds(text); });
}

void add_gating(CLI::App& app, Options& options) {
  add_path(app, "--budgets", "FILE", "Budgets (default: budgets.json among the baselines)",
           options.budgets);
  app.add_flag("--require-gpu", options.require_gpu, "Exit with 3 if GPU cases are skipped");
  app.add_flag("--instructions", options.instructions, "Count instructions too, with Callgrind");
}

void add_storing(CLI::App& app, Options& options) {
  add_baseline(app, options);
  add_measuring(app, options);
  add_gating(app, options);
  add_path(app, "--results", "DIR", "Where runs are stored (default: results)", options.results);
}

void add_threshold(CLI::App& app, Options& options) {
  add(app, "--threshold", "PERCENT", "The change that counts, such as 3%; overrides the budgets'",
      [&](const std::string& text) { options.threshold = judge::parse_percentage(text); });
}

void add_concluding(CLI::App& app, Options& options) {
  add(app, "--fail-on", "WHAT,...", "Exit with 1 on these too",
      [&](const std::string& text) { options.fail_on.insert(text); })
      ->delimiter(',')
      ->take_all()
      ->check(CLI::IsMember({"inconclusive", "missing", "no-baseline", "instructions"}));
  app.add_flag("-v,--verbose", options.verbose, "One row for each case");
}

void add_judging(CLI::App& app, Options& options) {
  add_threshold(app, options);
  add_concluding(app, options);
  app.add_flag("--gate-time", options.gate_time,
               "Let absolute times fail the run, on a dedicated machine");
}

void add_metric(CLI::App& app, Options& options) {
  add(app, "--metric", "NAME[:higher|:lower]",
      "What to judge in Google Benchmark's results, and which way is better (default: real_time)",
      [&](const std::string& text) { options.metric = results::parse_metric(text); });
}

void add_sides(CLI::App& app, Options& options, const char* base, const char* head,
               const char* kinds) {
  app.add_option(base, options.base, kinds)->required();
  app.add_option(head, options.head, "Likewise")->required();
  add_selection(app, options);
  add_baselines(app, options);
  add_measuring(app, options);
  add(app, "--suite", "NAME",
      "A suite of a build folder or revision, by name or path; may be repeated",
      [&](const std::string& text) { options.suites.push_back(text); })
      ->take_all();
  app.add_option("--build", options.build_command,
                 "The shell command that builds a revision (default: CMake, into build/)")
      ->type_name("COMMAND")
      ->envname("TARE_BUILD_COMMAND");
  add_path(app, "--cache", "DIR", "Where revisions are built (default: ~/.cache/tare)",
           options.cache);
}

void add_inputs(CLI::App& app, Options& options, const char* name, int most) {
  add(app, name, "", "Results, tare's or Google Benchmark's",
      [&](const std::string& text) { options.inputs.emplace_back(text); })
      ->required()
      ->expected(1, most)
      ->allow_extra_args(most != 1)
      ->multi_option_policy(most == 1 ? CLI::MultiOptionPolicy::Throw
                                      : CLI::MultiOptionPolicy::TakeAll);
}

/// Adds subcommands, each with an example.
struct Commands {
  CLI::App& add(Command which, const char* name, const char* help,
                const std::string& example) const {
    CLI::App* added = parent.add_subcommand(name, help);
    added->callback([&chosen = options.command, which] { chosen = which; });
    added->footer("Example:\n  tare " + example);
    return *added;
  }

  CLI::App& parent;
  Options& options;
};

void add_single_build_commands(CLI::App& app, Options& options) {
  const Commands commands{app, options};
  CLI::App& list = commands.add(Command::list, "list", "Show the cases and their axes",
                                "list core --filter '^view/slice'");
  add_suites(list, options);
  add_path(list, "--json", "FILE", "Write the cases here too", options.json);

  CLI::App& run = commands.add(Command::run, "run",
                               "Measure, store, and judge against budgets and the baseline",
                               "run core --filter '^view/' --axis rank=5,6");
  add_suites(run, options);
  add_storing(run, options);
  add_judging(run, options);
  run.add_flag("--same-toolchain", options.same_toolchain,
               "Let a baseline from another compiler or other flags gate allocations only");

  CLI::App& baseline = *app.add_subcommand("baseline", "Record or inspect this machine's baseline");
  baseline.footer("Example:\n  tare baseline show core")->require_subcommand(0, 1);
  CLI::App& update = Commands{baseline, options}.add(
      Command::baseline_update, "update", "Measure the cases and store them",
      "baseline update core --reason 'first baseline on this machine'");
  add_suites(update, options);
  add_storing(update, options);
  update.add_option("--reason", options.reason, "Stored with each entry; needed to replace one");
  add_path(update, "--from", "FILE", "Take this result file instead of measuring", options.from);
  update.add_flag(
      "--adopt-budgets", options.adopt_budgets,
      "Give variants budgets from today's overhead: tight for this machine class, wide for others");
  CLI::App& show = Commands{baseline, options}.add(
      Command::baseline_show, "show", "Print the stored entries", "baseline show core");
  add_suites(show, options);
  add_baseline(show, options);

  CLI::App& calibrate = commands.add(Command::calibrate, "calibrate",
                                     "Measure this machine's false alarms and resolution",
                                     "calibrate core --filter '^view/index'");
  add_suites(calibrate, options);
  add_measuring(calibrate, options);
  add_threshold(calibrate, options);
  calibrate.add_option("--rounds", options.rounds, "The most comparisons (default: 10)")
      ->check(CLI::Range(1, 10000));
}

void add_two_build_commands(CLI::App& app, Options& options) {
  const Commands commands{app, options};
  CLI::App& compare = commands.add(Command::compare, "compare",
                                   "Judge one build against another; arguments after -- reach both",
                                   "compare git:main git:.");
  add_sides(compare, options, "BASE", "HEAD",
            "A result file, an executable, a build folder, git:REV, or git:. for the working tree");
  add_gating(compare, options);
  add_judging(compare, options);
  add_metric(compare, options);
  add_path(compare, "--accepted", "FILE",
           "Intended changes (default: accepted.json among the baselines)", options.accepted);
  add_path(compare, "--again", "FILE", "Go on from the samples of this earlier comparison",
           options.again);
  compare.add_flag("--no-causes", options.no_causes, "Do not look for the causes of regressions");

  CLI::App& explain = commands.add(Command::explain, "explain",
                                   "Show what changed in a case's counts and machine code",
                                   "explain view/pointer/rank:5/layout:strided/view core faulty");
  explain.add_option("CASE", options.case_name, "A case's name, or a pattern that matches one")
      ->required();
  add_sides(explain, options, "BASE", "HEAD", "An executable, a build folder or git:REV");
  add_threshold(explain, options);

  CLI::App& bisect =
      commands.add(Command::bisect, "bisect", "Find the commit that made a case slower",
                   "bisect view/pointer/rank:5/layout:strided/view v1.0 main");
  bisect.add_option("CASE", options.case_name, "A case's name, or a pattern that matches one")
      ->required();
  add_sides(bisect, options, "GOOD", "BAD", "A git revision");
  add_threshold(bisect, options);
}

void add_file_commands(CLI::App& app, Options& options) {
  const Commands commands{app, options};
  CLI::App& report =
      commands.add(Command::report, "report", "Write report.md, plots and index.html",
                   "report change.json --out report");
  add_inputs(report, options, "FILE", 1);
  add_path(report, "--out", "DIR", "The report's folder", options.out)->required();
  report.add_option("--image-base", options.image_base, "Where report.md will find the plots")
      ->type_name("URL");

  CLI::App& history =
      commands.add(Command::history, "history", "Find steps and drift over many runs",
                   "history results --json history.json");
  add_inputs(history, options, "FILE_OR_DIR", -1);
  add_filter(history, options);
  add_threshold(history, options);
  add_metric(history, options);
  add_json(history, options);
  history.add_flag("-v,--verbose", options.verbose, "One row for each case");

  CLI::App& merge = commands.add(Command::merge, "merge", "Join the shards of one run",
                                 "merge shard-1.json shard-2.json --json run.json");
  add_inputs(merge, options, "FILE", -1);
  add_json(merge, options);
  add_concluding(merge, options);
  merge.add_flag("--require-gpu", options.require_gpu, "Exit with 3 if GPU cases are skipped");

  CLI::App& exporting =
      commands.add(Command::export_file, "export", "Write results as Google Benchmark's JSON",
                   "export run.json --out benchmark.json");
  add_inputs(exporting, options, "FILE", 1);
  add_path(exporting, "--out", "FILE", "Instead of standard output", options.out);
}

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv, std::ostream& out) {
  Options options;
  options.program = argv[0];
  const auto* const dashes = std::find(argv, argv + argc, std::string_view("--"));
  if (dashes != argv + argc) options.arguments.assign(dashes + 1, argv + argc);

  CLI::App app("Finds performance regressions, with verdicts that hold on a noisy machine.",
               "tare");
  app.set_version_flag("--version", "tare " TARE_VERSION);
  app.footer("Example:\n  tare compare git:main git:.")->require_subcommand(0, 1);
  add_single_build_commands(app, options);
  add_two_build_commands(app, options);
  add_file_commands(app, options);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) throw InputError(std::string(error.what()) + " (see --help)");
    app.exit(error, out, out);
    return std::nullopt;
  }
  if (app.get_subcommands().empty())
    throw InputError("expected a command, such as run or compare (see --help)");
  if (app.got_subcommand("baseline") && app.get_subcommand("baseline")->get_subcommands().empty()) {
    throw InputError("expected baseline update or baseline show");
  }
  options.instructions = options.instructions || options.fail_on.contains("instructions");
  return options;
}

}  // namespace tare::cli
