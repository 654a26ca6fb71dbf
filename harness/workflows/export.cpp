// `export`: a result as Google Benchmark's JSON.
#include "formats/benchmark_file.hpp"
#include "formats/result_files.hpp"
#include "os/files.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {

std::string export_results(const ExportRequest& request, const Context& context) {
  const Run source = formats::read_results(request.input);
  std::string text = formats::to_benchmark_json(source);
  for (const Case& item : source.cases) {
    if (item.head.outcome == Outcome::failed)
      context.tell("Left out, since it failed: " + item.info.name);
  }
  if (request.out) os::write_file(*request.out, std::exchange(text, ""));
  return text;
}

}  // namespace tare::workflows
