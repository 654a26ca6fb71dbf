// Runs the analysis of a change for each program of an experiment, and marks the cases.
#include "os/interrupt.hpp"
#include "sampling/experiment.hpp"
#include "sampling/rehearsal.hpp"

namespace tare::sampling {
namespace {

void mark_cases(Plan& plan, const changes::Reach& reach, Notes& notes) {
  const Touch spared = reach.is_identical ? Touch::identical : Touch::untouched;
  for (std::size_t index = 0; index != plan.cases.size(); ++index) {
    Case& item = plan.cases[index];
    // Changed code may have written the file that it reads.
    const bool is_spared = reach.untouched.contains(index) &&
                           (reach.is_identical || !plan.shared_files.contains(index));
    if (item.base && !item.info.kernel)
      item.touch = reach.touches_none || is_spared ? spared : Touch::touched;
  }
  if (!reach.why_all.empty()) {
    add_once(notes, note(NoteCode::all_touched, plan.program->name, reach.why_all));
  } else if (reach.is_identical) {
    add_once(notes, note(NoteCode::identical, plan.program->name));
  }
}

}  // namespace

Findings Experiment::find_touched(double seconds, bool marks, const Hooks& hooks) {
  Findings findings;
  std::set<std::string> executed;
  const double started = os::now();
  for (std::size_t k = 0; k != suites_.size(); ++k) {
    auto& [head, base] = suites_[k];
    if (!base.program || head.points.empty()) continue;
    const std::size_t left = suites_.size() - k;
    const double used = os::now() - started;
    if (hooks.progress)
      hooks.progress(Progress{suites_.size(), left, 0, 0, used, head.program->name});
    const os::TimeLimit limit((seconds - used) / static_cast<double>(left));
    auto reach = changes::find_reach(*head.program, *base.program,
                                     std::bind_front(rehearse, std::cref(head)));
    head.shared_files = reach.shared_files;
    for (std::size_t index = 0; index != head.cases.size() && !reach.file_shared_by_all.empty();
         ++index)
      head.shared_files[index] = reach.file_shared_by_all;
    if (marks && reach.has_code) mark_cases(head, reach, findings.notes);
    for (auto& [index, functions] : reach.changed_code)
      findings.changed_code[head.cases[index].info.identity()] = std::move(functions);
    executed.merge(reach.executed);
    std::ranges::move(reach.unexecuted, std::back_inserter(findings.unexecuted));
  }
  std::erase_if(findings.unexecuted,
                [&](auto& each) { return !executed.insert(each.name).second; });
  return findings;
}

}  // namespace tare::sampling
