// For libFuzzer. Any input is refused with an InputError, or else can be judged, shown and stored.
#include <unistd.h>

#include <cstdlib>

#include "causes/disassembly.hpp"
#include "formats/benchmark_export.hpp"
#include "formats/history_file.hpp"
#include "formats/run_file.hpp"
#include "judge/comparison.hpp"
#include "os/command.hpp"
#include "programs/google_benchmark/names.hpp"
#include "report/document.hpp"
#include "report/text.hpp"

namespace tare {
namespace {

template <class Work>
void unless_refused(const Work& work) {
  try {
    work();
  } catch (const InputError&) {
    return;
  }
}

std::string holding(const measure::Descriptor& file, const std::string& text) {
  if (ftruncate(file.get(), 0) != 0 || pwrite(file.get(), text.data(), text.size(), 0) < 0)
    std::abort();
  return file.path();
}

void show(const Run& run) {
  if (std::any_of(run.cases.begin(), run.cases.end(),
                  [](const Case& item) { return !item.verdict; }))
    return;
  report::verdict_table(run, {});
  report::library_table(run);
  report::markdown(report::document_of(run), "");
}

void use_results(const std::string& path) {
  Run run = results::read_results(path);
  show(run);
  unless_refused([&] { results::to_benchmark_json(run); });
  unless_refused([&] {
    for (const auto& baseline : results::baselines_in(run, path)) report::baseline_table(baseline);
  });
  run.cases = judge::judged_unpaired(run, run, {}, {});
  show(run);
  static const measure::Descriptor again = measure::memory_file();
  try {
    results::read_run(holding(again, results::to_json(run)));
  } catch (const InputError& error) {
    throw std::logic_error(std::string("tare cannot read what it wrote: ") + error.what());
  }
}

}  // namespace
}  // namespace tare

// NOLINTNEXTLINE(readability-identifier-naming): the library's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace tare;
  static const measure::Descriptor file = measure::memory_file();
  const std::string text(data, size);
  const std::string path = holding(file, text);
  unless_refused([&] { use_results(path); });
  unless_refused([&] { judge::read_budgets(path); });
  unless_refused([&] { judge::read_accepted(path); });
  unless_refused([&] {
    if (const auto history = results::read_history(path))
      report::html(report::document_of(*history));
  });
  measure::parse_callgrind(text, 1);
  measure::listed_names(text.substr(0, size / 2), text.substr(size / 2));
  explain::parse_objdump(text);
  explain::short_name(text);
  return 0;
}
