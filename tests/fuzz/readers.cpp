// For libFuzzer. Any input is refused with an InputError, or else can be judged, shown and stored.
#include <unistd.h>

#include <cstdlib>

#include "causes/edits.hpp"
#include "causes/machine_code.hpp"
#include "formats/baselines.hpp"
#include "formats/benchmark_file.hpp"
#include "formats/result_files.hpp"
#include "formats/rule_files.hpp"
#include "judge/gate.hpp"
#include "judge/history_findings.hpp"
#include "judge/stored.hpp"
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

std::string holding(const os::Descriptor& file, const std::string& text) {
  if (ftruncate(file.get(), 0) != 0 || pwrite(file.get(), text.data(), text.size(), 0) < 0)
    std::abort();
  return file.path();
}

/// Whether every case has a verdict. If so, the run now has a gate too.
bool gated(Run& run) {
  if (!std::ranges::all_of(run.cases, [](const Case& item) { return item.verdict().has_value(); }))
    return false;
  if (!run.gate) run.gate = judge::gate(run);
  return true;
}

void show(Run& run) {
  if (!gated(run)) return;
  report::verdict_table(run, {});
  report::markdown(report::document_of(run), "");
}

void use_results(const std::string& path) {
  Run run = formats::read_results(path);
  show(run);
  unless_refused([&] {
    formats::BenchmarkWriter writer(run, true, [](std::string_view) {});
    formats::for_each_case(path, [&](const Case& item) { writer.add(item); });
  });
  unless_refused([&] {
    for (const auto& baseline : formats::baselines_in(run, path))
      report::baseline_table(baseline, {});
  });
  run.cases = judge::compare_stored(run, run, {});
  show(run);
  static const os::Descriptor again = os::memory_file();
  try {
    formats::read_run(holding(again, formats::to_json(run)));
  } catch (const InputError& error) {
    throw std::logic_error(std::string("tare cannot read what it wrote: ") + error.what());
  }
}

}  // namespace
}  // namespace tare

// NOLINTNEXTLINE(readability-identifier-naming): the library's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace tare;
  static const os::Descriptor file = os::memory_file();
  const std::string text(data, size);
  const std::string path = holding(file, text);
  unless_refused([&] { use_results(path); });
  unless_refused([&] { formats::read_budgets(path); });
  unless_refused([&] { formats::read_accepted(path); });
  unless_refused([&] { formats::read_renames(path); });
  unless_refused([&] {
    auto history = formats::read_history(path);
    if (!history || !gated(history->standing)) return;
    if (history->findings.empty()) history->findings = judge::findings_of(*history);
    report::markdown(report::document_of(*history), "");
    report::site_page(*history, formats::to_json(*history), {}, {});
  });
  causes::edited_lines(text);
  programs::listed_names(text.substr(0, size / 2), text.substr(size / 2));
  for (const auto machine : {programs::Machine::x86_64, programs::Machine::arm64})
    causes::decode(machine, text, 0x1000);
  causes::short_name(text);
  return 0;
}
