// `calibrate`: compares suites with themselves, to learn what this machine lets `compare` see.
#include <random>

#include "formats/result_files.hpp"
#include "judge/calibration.hpp"
#include "judge/evidence.hpp"
#include "os/files.hpp"
#include "workflows/measuring.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {
namespace {

/// One round of a large suite can take an hour. A round of a few cases shows how many fit before
/// the deadline, and so many are drawn at random. That saves nothing where programs run whole.
Experiment narrowed_to_fit(const Experiment& whole, double deadline, sampling::Rules rules,
                           std::optional<std::uint64_t> seed, const sampling::Hooks& hooks) {
  constexpr double few = 16;
  std::vector<std::string> names;
  for (const Case& item : whole.cases()) names.push_back(item.info.name);
  const auto all = static_cast<double>(names.size());
  const auto runs_whole = [](const auto& program) { return program->framework->runs_whole; };
  if (all <= 2 * few || std::ranges::any_of(whole.head().programs, runs_whole)) return whole;
  std::ranges::shuffle(names, std::mt19937_64(sampling::new_run(seed).seed.value()));
  const auto first = [&](double count) {
    Experiment part = whole;
    part.keep_only({names.begin(), names.begin() + std::lround(std::clamp(count, few, all))});
    return part;
  };
  rules.seconds /= 2;
  const Run trial = first(few).run(rules, seed, hooks);
  if (!trial.complete) throw os::Interrupted();
  return first(few * (deadline - hooks.clock.now()) / std::max(trial.seconds.value(), 1e-3));
}

}  // namespace

Calibration calibrate(const CalibrateRequest& request, const Context& context) {
  Measuring measuring = request.measuring;
  if (measuring.sources.suites.empty()) measuring.sources.suites = {"core"};
  const Side side = open_side("head", "", measuring, context);
  const Experiment experiment = plan(side, side, measuring);
  if (!measuring.selection.filter.text().empty()) experiment.require_cases();
  judge::Policy policy{.against = judge::Against::paired, .threshold = request.threshold};
  policy.tests = judge::count_tests(experiment.cases(), policy);
  // Enough for an alarm in spite of a few stray launches.
  const std::size_t launches = statistics::fewest_samples(judge::strict_error(policy.tests)) + 12;
  const auto assess = [&](const Case& item) {
    const bool has_enough = item.change_samples.size() >= launches;
    return Assessment{.verdict = {},
                      .need = has_enough ? Need() : Need{Urgency::doubt, Contrasts::change}};
  };
  sampling::Rules rules{.assess = assess,
                        .seconds = measuring.max_time.value_or(sampling::forever),
                        .window = measuring.window.value_or(tuning::short_window)};

  const auto& now = context.hooks.clock.now;
  const double start = now();
  const double deadline = start + measuring.max_time.value_or(60);
  const Experiment drawn =
      narrowed_to_fit(experiment, deadline, rules, measuring.seed, context.hooks);
  rules.seconds_used = now() - start;
  Calibration result{.threshold = threshold_for({}, Basis::paired, policy),
                     .left_out = experiment.cases().size() - drawn.cases().size()};
  double took = 0;
  do {
    const Run round = drawn.run(rules, measuring.seed, context.hooks);
    took = round.seconds.value();
    judge::add_round(result, round.cases, policy);
    result.gate = judge::calibration_gate(round, result.trials);
  } while (result.gate.passed() && result.rounds < request.rounds && now() + took < deadline);
  if (request.json && result.gate.status != Status::interrupted)
    os::write_file(*request.json, formats::to_json(result));
  return result;
}

}  // namespace tare::workflows
