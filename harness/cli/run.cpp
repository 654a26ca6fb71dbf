#include "cli/campaign.hpp"
#include "cli/conclusion.hpp"
#include "formats/run_file.hpp"
#include "os/files.hpp"
#include "report/text.hpp"

namespace tare::cli {

ExitStatus list(const Options& options, const Console& console) {
  const Campaign campaign(options, console);
  Run listing;
  listing.cases = campaign.cases();
  const auto selects = [](const measure::Plan& plan) { return plan.any_selected; };
  if (std::none_of(campaign.plans().begin(), campaign.plans().end(), selects))
    refuse_empty_selection(options);
  if (options.json) results::write_file(*options.json, results::to_json(listing));
  console.out << report::case_list(listing.cases);
  return passed;
}

ExitStatus run(const Options& options, const Console& console) {
  Campaign campaign(options, console);
  return publish(campaign.run(campaign.read_policy(), schedule_for(options, 55), 1), options,
                 console);
}

}  // namespace tare::cli
