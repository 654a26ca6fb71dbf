// `export`: a result as Google Benchmark's JSON.
#include "formats/benchmark_file.hpp"
#include "formats/result_files.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {

void export_results(const ExportRequest& request, const os::Sink& print, const Context& context) {
  // The file is read twice, so that nothing is written for a faulty one and no case is kept.
  std::set<std::string> suites;
  const Run head = formats::for_each_case(request.input, [&](const Case& item) {
    suites.insert(item.info.suite);
    if (item.head.outcome == Outcome::failed)
      context.tell("Left out, since it failed: " + item.info.name);
  });
  const auto write = [&](const os::Sink& sink) {
    formats::BenchmarkWriter writer(head, suites.size() > 1, sink);
    formats::for_each_case(request.input, [&](const Case& item) { writer.add(item); });
    writer.finish();
  };
  request.out ? os::write_in_parts(*request.out, write) : write(print);
}

}  // namespace tare::workflows
