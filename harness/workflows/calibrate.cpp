// `calibrate`: compares suites with themselves, to learn what this machine lets `compare` see.
#include "formats/result_files.hpp"
#include "judge/calibration.hpp"
#include "judge/evidence.hpp"
#include "os/files.hpp"
#include "workflows/measuring.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {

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
  const sampling::Rules rules{.assess = assess,
                              .seconds = measuring.max_time.value_or(sampling::forever),
                              .window = measuring.window.value_or(tuning::short_window)};

  Calibration result{threshold_for({}, Basis::paired, policy)};
  const double deadline = os::now() + measuring.max_time.value_or(60);
  for (double took = 0;
       result.gate.passed() && result.rounds < request.rounds && os::now() + took < deadline;) {
    const Run round = experiment.run(rules, measuring.seed, context.hooks);
    took = round.seconds.value();
    judge::add_round(result, round.cases, policy);
    result.gate = judge::calibration_gate(round, result.trials);
  }
  if (request.json && result.gate.status != Status::interrupted)
    os::write_file(*request.json, formats::to_json(result));
  return result;
}

}  // namespace tare::workflows
