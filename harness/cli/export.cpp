#include "cli/commands.hpp"
#include "formats/benchmark_export.hpp"
#include "os/files.hpp"
#include "report/terminal.hpp"

namespace tare::cli {

ExitStatus export_file(const Options& options, const Console& console) {
  const Run source = results::read_results(options.inputs.at(0));
  const std::string text = results::to_benchmark_json(source);
  for (const Case& item : source.cases) {
    if (item.outcome == Outcome::failed)
      console.err << "Left out, since it failed: " << report::printable(item.name) << '\n';
  }
  if (options.out.empty()) {
    console.out << text;
  } else {
    results::write_file(options.out, text);
  }
  return passed;
}

}  // namespace tare::cli
