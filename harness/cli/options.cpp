// The commands with their options. Each fills a request of its own.
#include <sstream>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/option_groups.hpp"
#include "cli/project_file.hpp"

namespace tare::cli {
namespace {

using namespace workflows;

class Parser {
 public:
  Parser(std::string driver, std::vector<std::string> arguments, Path folder, report::Style& style)
      : driver_(std::move(driver)),
        arguments_(std::move(arguments)),
        folder_(std::move(folder)),
        style_(style) {
    root.set_version_flag("--version", "tare " TARE_VERSION);
    root.footer("Example:\n  tare compare git:main git:.")->require_subcommand(0, 1);
    add_list_and_run(root);
    add_baseline_commands(root);
    add_calibrate(root);
    add_two_build_commands(root);
    add_file_commands(root);
    add_cache_command(root);
  }

  /// The command that was given, after `root` has parsed.
  const CLI::App& given() const {
    const CLI::App* command = &root;
    while (!command->get_subcommands().empty()) command = command->get_subcommands()[0];
    return *command;
  }

  CLI::App root{"Finds performance regressions, with verdicts that hold on a noisy machine.",
                "tare"};
  std::optional<Request> chosen;

 private:
  /// A command, and the request that becomes `chosen` if it is given.
  template <class Kind>
  std::pair<CLI::App&, Kind&> command(CLI::App& parent, const char* name, const char* help,
                                      const std::string& example) {
    const auto request = std::make_shared<Kind>();
    CLI::App& app = *parent.add_subcommand(name, help)->footer("Example:\n  tare " + example);
    app.callback([this, request] { chosen = *request; });
    return {app, *request};
  }

  void add_verbose(CLI::App& app) {
    app.add_flag("-v,--verbose", style_.every_case, "One row for each case");
  }

  void add_programs(CLI::App& app, Measuring& measuring) {
    programs::Sources& sources = measuring.sources;
    sources.settings.arguments = arguments_;
    sources.builder.folder = folder_;
    add(app, "--suite", "NAME",
        "Programs of a build folder or revision, by name, path, folder or glob; may be repeated",
        [&](auto& text) { sources.suites.push_back(text); })
        ->take_all();
    add_selection(app, measuring);
    add_building(app, sources.builder);
  }

  static void add_default_sides(CLI::App& app, TwoBuilds& request) {
    request.head = "git:.";
    add_path(app, "--base", "REV", "The base if none is given (default: the main branch)",
             request.branch);
    add_path(app, "--base-build", "COMMAND", "Build the base with this, as for another compiler",
             request.base_build);
  }

  void add_suites(CLI::App& app, Measuring& measuring) {
    add(app, "SUITE", "",
        "A benchmark program's path, a shipped suite's name, cmd:COMMAND, or git:REV and any of "
        "its programs (default: git:. beside a tare.toml, else core and gpu)",
        [&](auto& text) { measuring.sources.suites.push_back(text); })
        ->expected(0, -1)
        ->allow_extra_args();
    add_programs(app, measuring);
  }

  static void add_baseline_file(CLI::App& app, Judging& judging) {
    add_path(app, "--baseline", "FILE", "Use this baseline, and not the one for this machine class",
             judging.baseline);
  }

  /// What `run`, `baseline update` and `compare` share.
  static void add_gating(CLI::App& app, Measuring& measuring, Judging& judging) {
    add_path(app, "--accepted", "FILE",
             "Intended changes (default: accepted.json among the baselines)", judging.accepted);
    app.add_flag("--instructions", measuring.instructions,
                 "Count instructions too, with Callgrind");
  }

  /// What `run` and `compare` share.
  void add_verdicts(CLI::App& app, Measuring& measuring, Judging& judging,
                    judge::Strictness& strictness) {
    add_strictness(app, strictness, &measuring.instructions);
    add_verbose(app);
    app.add_flag("--gate-time", judging.gate_time,
                 "Let times that were measured apart fail the run; for dedicated machines");
  }

  void add_stored_run(CLI::App& app, RunRequest& request) {
    request.driver = driver_;
    add_suites(app, request.measuring);
    add_effort(app, request.measuring);
    add_json(app, request.json);
    add_path(app, "--results", "DIR", "Where runs are stored (default: results)", request.results);
    add_rule_files(app, request.judging);
    add_baseline_file(app, request.judging);
    add_gating(app, request.measuring, request.judging);
  }

  void add_sides(CLI::App& app, TwoBuilds& request, const char* base, const char* head,
                 const char* kinds) {
    app.add_option(base, request.base, kinds);
    app.add_option(head, request.head,
                   "The same, for the side that is being judged (default: git:.)");
    add_programs(app, request.measuring);
    add_effort(app, request.measuring);
    add_json(app, request.json);
    app.add_flag("--full", request.measuring.full,
                 "Measure and judge the cases that the change does not touch, too");
    add_rule_files(app, request.judging);
    add_threshold(app, request.judging.threshold);
    add_metric(app, request.measuring.sources.settings.metric);
  }

  void add_list_and_run(CLI::App& app) {
    auto [list, listing] = command<ListRequest>(app, "list", "Show the cases and their axes",
                                                "list core --filter '^view/slice'");
    add_suites(list, listing.measuring);
    add_metric(list, listing.measuring.sources.settings.metric);
    add_rule_files(list, listing.judging);
    add_path(list, "--json", "FILE", "Write the cases here too", listing.json);

    auto [run, request] = command<RunRequest>(
        app, "run", "Measure one build, and judge it against its budgets and its baseline",
        "run core --filter '^view/' --axis rank=5,6");
    add_stored_run(run, request);
    add_metric(run, request.measuring.sources.settings.metric);
    add_threshold(run, request.judging.threshold);
    add_verdicts(run, request.measuring, request.judging, request.strictness);
    run.add_flag("--same-toolchain", request.judging.same_toolchain,
                 "Let a baseline from another compiler or other flags gate allocations only");
    add_path(run, "--revision", "REV", "Build this git revision apart, and take the suites from it",
             request.revision);
    run.add_flag("--no-causes", request.no_causes,
                 "Do not look for the causes of the worst overheads");
  }

  void add_baseline_commands(CLI::App& app) {
    CLI::App& baseline =
        *app.add_subcommand("baseline", "Record or inspect the baseline of this machine class");
    baseline.footer("Example:\n  tare baseline show core")->require_subcommand(0, 1);
    auto [update, request] = command<UpdateRequest>(
        baseline, "update", "Measure the cases, and store them as the baseline",
        "baseline update core --reason 'first baseline on this machine'");
    add_stored_run(update, request.run);
    add_require_gpu(update, request.run.strictness);
    update.add_option("--reason", request.reason, "Stored with each entry; needed to replace one");
    add_path(update, "--from", "FILE", "Take this result file instead of measuring", request.from);
    update.add_flag("--only-new", request.only_new,
                    "Only add the cases that have no entry, unless they failed or regressed");
    update.add_flag("--adopt-budgets", request.adopt_budgets,
                    "Give variants budgets from today's overhead: tight for this machine class, "
                    "wide for others");

    auto [show, showing] =
        command<ShowRequest>(baseline, "show", "Print the stored entries", "baseline show core");
    add_suites(show, showing.measuring);
    add_path(show, "--baselines", "DIR", "Where baselines are kept (default: baselines)",
             showing.judging.baselines);
    add_baseline_file(show, showing.judging);

    auto [retire, retiring] = command<RetireRequest>(
        baseline, "retire", "Remove the entries that later commits have outdated",
        "baseline retire runner.json --since v1.0");
    add_path(retire, "FILE", "", "The baseline, which is changed in place", retiring.baseline)
        ->required();
    add_path(retire, "--since", "REV", "The commit at which it was up to date", retiring.since)
        ->required();
    add_path(retire, "--baselines", "DIR", "The committed baselines (default: baselines)",
             retiring.judging.baselines);
  }

  void add_calibrate(CLI::App& app) {
    auto [calibrate, request] = command<CalibrateRequest>(
        app, "calibrate",
        "Measure how often this machine gives false alarms, and what changes it can show",
        "calibrate core --filter '^view/index'");
    add_suites(calibrate, request.measuring);
    add_effort(calibrate, request.measuring);
    add_json(calibrate, request.json);
    add_threshold(calibrate, request.threshold);
    calibrate
        .add_option("--rounds", request.rounds, "Make at most so many comparisons (default: 10)")
        ->type_name("N")
        ->check(CLI::Range(1, 10000).description(""));
  }

  void add_two_build_commands(CLI::App& app) {
    auto [compare, request] = command<CompareRequest>(
        app, "compare", "Judge one build against another; arguments after -- reach both",
        "compare git:main git:.");
    add_sides(compare, request, "BASE", "HEAD",
              "A result file, an executable, a build folder, cmd:COMMAND, git:REV, or git:. for "
              "the working tree");
    add_default_sides(compare, request);
    add_gating(compare, request.measuring, request.judging);
    add_verdicts(compare, request.measuring, request.judging, request.strictness);
    add_path(compare, "--again", "FILE", "Go on from the samples of this earlier comparison",
             request.again);
    compare.add_flag("--no-causes", request.no_causes, "Do not look for the causes of regressions");
    compare.add_flag("--explain-gains", request.explain_gains, "Look for the causes of gains too")
        ->excludes("--no-causes");

    const char* const one_case = "A case's name, or a pattern that matches one";
    auto [explain, explaining] = command<ExplainRequest>(
        app, "explain",
        "Say where a case's time goes, and why it differs from its base or its reference",
        "explain view/pointer/rank:5/layout:strided/view core faulty");
    explain.add_option("CASE", explaining.case_name, one_case)->required();
    add_sides(explain, explaining, "BASE", "HEAD", "An executable, a build folder or git:REV");
    add_default_sides(explain, explaining);
    explain.get_option("HEAD")->description(
        "The other side; with only one, a variant is compared with its reference");
    explain.parse_complete_callback([&app = explain, &given = explaining] {
      given.against_reference = app.count("BASE") > app.count("HEAD");
    });
    add_path(explain, "--out", "DIR", "Write a report with a flame graph into this folder",
             explaining.folder);
    add_path(explain, "--folded", "DIR", "Write the profiles as folded stacks into this folder",
             explaining.stacks);

    auto [bisect, bisecting] =
        command<BisectRequest>(app, "bisect", "Find the commit that made a case slower",
                               "bisect view/pointer/rank:5/layout:strided/view v1.0 main");
    bisect.add_option("CASE", bisecting.case_name, one_case)->required();
    add_sides(bisect, bisecting, "GOOD", "BAD", "A git revision in which the case is fast");
    // A command is its own only case, which then needs no name.
    bisect.get_option("GOOD")->required();
    bisect.get_option("BAD")->description("A later revision, in which the case is slower");
    bisect.parse_complete_callback([&app = bisect, &given = bisecting] {
      if (app.count("BAD") != 0) return;
      if (!given.measuring.sources.settings.command) return;
      given.head = std::exchange(given.base, std::exchange(given.case_name, "."));
    });
  }

  void add_history(CLI::App& app, const char* files) {
    auto [history, request] = command<HistoryRequest>(
        app, "history", "Find the commits at which cases changed, and slow drift, in many runs",
        "history results --json history.json");
    history.add_option("FILE_OR_DIR", request.inputs, files)->type_name("")->required();
    add_filter(history, request.selection.filter);
    add_axis(history, request.selection, "Select values of an axis; may be repeated");
    add_rule_files(history, request.judging);
    add_threshold(history, request.judging.threshold);
    add_metric(history, request.metric);
    history
        .add_option("--commit-key", request.commit_key,
                    "The key of Google Benchmark's context that holds the commit")
        ->type_name("KEY");
    add(history, "--class-key", "KEY",
        "A key of that context whose values are machine classes; may be repeated",
        [&keys = request.class_keys](auto& text) { keys.push_back(text); })
        ->take_all();
    add(history, "--class-path", "N|REGEX",
        "The Nth folder, or this match, in a file's path is its class; may be repeated",
        [&parts = request.class_paths](auto& text) { parts.emplace_back(text); })
        ->take_all();
    add(history, "--commit-url", "URL",
        "A commit's page, with {} for the commit (default: at origin)",
        [&url = request.commit_url](const std::string& text) {
          if (!text.starts_with("https://") && !text.starts_with("http://"))
            throw InputError(
                "expected an address such as https://example.com/owner/name/commit/{}");
          const bool has_place = text.find("{}") != std::string::npos;
          url = has_place ? text : text + (text.ends_with('/') ? "{}" : "/{}");
        });
    add_json(history, request.json);
    history.add_flag("-v,--verbose", style_.every_case, "Every finding, with all of its cases");
  }

  void add_file_commands(CLI::App& app) {
    const char* const files = "Results written by tare or by another benchmark tool";
    auto [report, reporting] = command<ReportRequest>(
        app, "report", "Write report.md, plots and index.html", "report change.json --out report");
    add_path(report, "FILE", "",
             "The --json of a run, a comparison or a history, or another tool's results",
             reporting.input)
        ->required();
    add_path(report, "--out", "DIR", "The report's folder", reporting.folder)->required();
    report.add_option("--image-base", reporting.image_base, "Where report.md will find the plots")
        ->type_name("URL");

    add_history(app, files);

    auto [merge, merging] = command<MergeRequest>(
        app, "merge", "Join the shards of one run or comparison, and judge the whole",
        "merge shard-1.json shard-2.json --json run.json");
    merge.add_option("FILE", merging.inputs, "The --json of each shard")->type_name("")->required();
    add_json(merge, merging.json);
    add_strictness(merge, merging.strictness, nullptr);
    add_verbose(merge);

    auto [exporter, exporting] =
        command<ExportRequest>(app, "export", "Write results as Google Benchmark's JSON",
                               "export run.json --out benchmark.json");
    add_path(exporter, "FILE", "", files, exporting.input)->required();
    add_path(exporter, "--out", "FILE", "Write to this file, and not to standard output",
             exporting.out);
  }

  void add_cache_command(CLI::App& app) {
    auto [cache, request] =
        command<CacheRequest>(app, "cache", "Show or empty the cache of builds", "cache --clear");
    add_cache(cache, request.folder, request.limit);
    cache.add_flag("--clear", request.clear, "Remove every build that is not being measured");
  }

  std::string driver_;
  std::vector<std::string> arguments_;  ///< What follows `--`.
  Path folder_;                         ///< The project's.
  report::Style& style_;
};

}  // namespace

std::optional<Request> parse_options(int argc, const char* const* argv, report::Style& style) {
  const auto* const end = argv + argc;
  const auto* const dashes = std::find(argv, end, std::string_view("--"));
  std::vector<std::string> arguments(dashes == end ? end : dashes + 1, end);
  Parser typed(argv[0], arguments, ".", style);
  try {
    typed.root.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) throw InputError(std::string(error.what()) + " (see --help)");
    std::ostringstream text;
    typed.root.exit(error, text, text);
    write_out(text.str());
    return std::nullopt;
  }
  if (!typed.chosen) {
    throw InputError(typed.root.got_subcommand("baseline")
                         ? "expected baseline update, baseline show or baseline retire"
                         : "expected a command, such as run or compare (see --help)");
  }
  // A job that holds a token draws reports, and must take no orders from a branch's files.
  const bool only_converts =
      typed.root.got_subcommand("report") || typed.root.got_subcommand("export");
  const auto project = only_converts ? std::nullopt : ProjectFile::find(typed.root);
  if (!project) return std::move(typed.chosen);

  // The project's options follow the typed ones, and all are parsed anew.
  if (dashes == end) arguments = project->arguments_for(typed.given());
  Parser whole(argv[0], arguments, project->folder(), style);
  try {
    std::vector<std::string> words(argv + 1, dashes);
    std::ranges::copy(project->options_for(typed.given()), std::back_inserter(words));
    whole.root.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const std::runtime_error& error) {
    throw InputError(project->path().string() + ": " + error.what());
  }
  return std::move(whole.chosen);
}

}  // namespace tare::cli
