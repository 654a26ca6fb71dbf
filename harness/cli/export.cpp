#include "cli/commands.hpp"
#include "results/benchmark_export.hpp"
#include "results/files.hpp"

namespace tare::cli {

ExitStatus export_file(const Options& options, const Console& console) {
  const std::string text = results::to_benchmark_json(results::read_results(options.inputs.at(0)));
  if (options.out.empty()) {
    console.out << text;
  } else {
    results::write_file(options.out, text);
  }
  return passed;
}

}  // namespace tare::cli
