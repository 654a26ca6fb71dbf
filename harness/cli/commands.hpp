#pragma once

#include "cli/console.hpp"
#include "cli/options.hpp"

namespace tare::cli {

enum ExitStatus : int {
  passed = 0,
  regression = 1,
  bad_input = 2,
  unproven = 3,
  interrupted = 130,
};

ExitStatus list(const Options& options, const Console& console);
ExitStatus run(const Options& options, const Console& console);
ExitStatus compare(const Options& options, const Console& console);
ExitStatus calibrate(const Options& options, const Console& console);
ExitStatus draw_report(const Options& options, const Console& console);
ExitStatus history(const Options& options, const Console& console);
ExitStatus explain_case(const Options& options, const Console& console);
ExitStatus bisect(const Options& options, const Console& console);
ExitStatus export_file(const Options& options, const Console& console);
ExitStatus merge(const Options& options, const Console& console);
ExitStatus update_baseline(const Options& options, const Console& console);
ExitStatus show_baseline(const Options& options, const Console& console);

}  // namespace tare::cli
