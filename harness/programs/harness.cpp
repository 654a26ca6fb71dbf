#include "programs/harness.hpp"

#include <linux/perf_event.h>

#include "programs/harness_measurer.hpp"
#include "revisions/inputs.hpp"

namespace tare::programs {
namespace {

using protocol::clocks::Activity;
using protocol::clocks::Mode;

/// The case that stands for a first run which failed.
constexpr const char* ending_case = "its exit";

double seconds_of(std::int64_t nanoseconds) { return 1e-9 * static_cast<double>(nanoseconds); }

/// The first counter of a system takes the kernel some 10 ms. With this one open, a harness that
/// opens its own does not seem to wait for something.
os::Descriptor open_idle_counter() {
  perf_event_attr wanted{};
  wanted.type = PERF_TYPE_SOFTWARE;
  wanted.disabled = wanted.exclude_kernel = 1;
  return os::Descriptor(
      static_cast<int>(syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

/// Turns would hide what goes on while the program is paused, and one core would slow that down.
void add_span(FoundCase& found, const Activity& span) {
  const double tolerated = std::max({tuning::least_share_of_threads * seconds_of(span.worked),
                                     tuning::least_against_turns, 1.5 * os::cpu_tick()});
  found.uses_threads |= seconds_of(span.of_others) > tolerated;
  if (seconds_of(span.waited) > tolerated)
    found.why_apart = "it waits, as for a deadline or a disk";
  if (found.uses_threads) found.why_apart = "it uses threads or other processes";
}

}  // namespace

Printout without_parts(std::vector<Case> cases) {
  for (Case& item : cases) item.info.family.clear();
  return {std::move(cases)};
}

os::Invocation HarnessProgram::invocation(const std::vector<std::string>& arguments) {
  if (file() == nullptr) return source_.shell.value().invocation(is_first_run_);
  os::Invocation invocation = file()->command(arguments, nullptr);
  invocation.cores = os::all_cores();
  return invocation;
}

void HarnessProgram::start(HarnessProcess& process, const Choice& choice, const OwnClocks& clocks,
                           std::size_t side, const std::function<void(os::Invocation&)>& adjust) {
  if (source_.shell) source_.shell->prepare(is_first_run_);
  os::Invocation invocation = command(choice, process.report_path());
  const bool is_of_use = clocks->mode != Mode::plain || marks.are_known();
  if (is_of_use && !is_bare_ && !settings_.whole_launches) clocks.give_to(invocation, side);
  if (adjust) adjust(invocation);
  process.start(invocation);
}

Output HarnessProgram::watch(const Choice& choice) try {
  const os::Descriptor counter = open_idle_counter();
  const OwnClocks clocks(Mode::watched);
  HarnessProcess process(marks, clocks, 0);
  process.waits_for_driver = marks.are_known();
  const os::ScratchFolder scratch;
  std::optional<revisions::ReadList> reads;
  start(process, choice, clocks, 0, [&](os::Invocation& program) {
    if (source_.shell && !is_bare_) reads.emplace(scratch.path() / "reads", program);
  });
  HarnessProcess::run({{&process}});
  if (reads) {
    written_ = reads->written();
    for (const auto& [path, uses] : reads->scratch_files()) {
      // A temporary file without a name is opened by its folder.
      if (!std::filesystem::is_directory(path)) own_files.insert(path);
    }
  }
  return std::move(process.output);
} catch (const ProgramError& error) {
  Output output;
  output.failure = {error.code, error.what()};
  return output;
}

Printout HarnessProgram::discover(const Choice& choice) {
  is_first_run_ = true;
  Output output = watch(choice);
  // A program with a sanitizer refuses a preloaded library, and one may not survive being moved.
  if (output.failure && output.failure->code != NoteCode::timeout && output.spans.empty() &&
      output.report.empty()) {
    std::optional<Watching> as_linked;
    if (file() != nullptr) as_linked.emplace(*file());
    is_bare_ = true;
    Output bare = watch(choice);
    is_bare_ = !bare.failure;
    if (is_bare_) output = std::move(bare);
    if (is_bare_ && as_linked) file()->fix_layout("it fails when it is moved or watched");
  }
  is_first_run_ = false;
  must_run_alone |= output.peak_bytes > tuning::most_bytes_for_two_jobs;
  Printout printout = read(output);
  if (output.failure && !printout.explains_failure) {
    cut_short = output.failure;
    const std::string how = source_.shell ? about_pipelines(source_.shell->text) : "";
    if (!how.empty() && !cut_short->message.starts_with("its --prepare"))
      cut_short->message.insert(0, "it " + how);
  }
  add_cases(printout, output);
  return printout;
}

void HarnessProgram::add_cases(const Printout& printout, const Output& output) {
  const std::size_t first = found.size();
  std::map<std::string, std::size_t> families;
  std::vector<std::size_t> order;
  for (const Case& item : printout.cases) {
    families[item.info.name] = found.size();
    if (item.head.measured() && printout.order.empty()) order.push_back(found.size());
    found.push_back({.item = item, .share_of_core = output.share_of_core});
  }
  for (const std::string& each : printout.order) order.push_back(families.at(each));

  const bool has_order = order.size() == output.spans.size();
  knows_order_ &= has_order;
  for (std::size_t k = 0; has_order && k != order.size(); ++k) {
    const Activity& span = output.spans[k];
    add_span(found[order[k]], span);
    // Its activity leaves a neighbour's load out, but also any work after its last clock reading.
    const double unread =
        marks.begins && span.readings != 0 ? 0 : output.seconds_of_spans[k] * output.share_of_core;
    found[order[k]].seconds += std::max(unread, seconds_of(span.worked + span.waited));
    order_.push_back(order[k]);
    follows_at_once_.push_back(k != 0 && span.readings < 2 && output.total.readings != 0);
  }
  for (FoundCase& each : std::span(found).subspan(first)) {
    if (!has_order) {
      for (const Activity& span : output.spans.empty() ? std::vector{output.total} : output.spans)
        add_span(each, span);
      each.seconds = seconds_of(output.total.worked) / static_cast<double>(printout.cases.size());
    }
    if (output.total.readings < 2) each.why_apart = "tare cannot hold its clock";
    if (output.total.has_gpu || !each.item.info.machine.gpu.empty())
      each.why_apart = "it uses a GPU";
    if (settings_.whole_launches) each.why_apart = "--whole-launches is given";
    if (settings_.prepare) each.why_apart = "--prepare is given";
  }
  if (cut_short) found.push_back({{{"", ending_case}, {Outcome::failed, {*cut_short}}}});
  for (const FoundCase& each : std::span(found).subspan(first)) {
    const std::string& gpu = each.item.info.machine.gpu;
    catalog.families.push_back({each.name(), each.item.info.version, !gpu.empty(), {}, {{}}});
    if (!gpu.empty() && catalog.device.model.empty()) catalog.device.model = gpu;
  }
}

std::vector<std::size_t> HarnessProgram::order_of(const std::set<std::string>& parts) const {
  std::vector<std::size_t> order;
  std::ranges::copy_if(order_, std::back_inserter(order), [&](std::size_t family) {
    return knows_order_ && parts.contains(found[family].part());
  });
  return order;
}

std::unique_ptr<Measurer> HarnessProgram::measurer(Program* base) {
  return harness_measurer(*this, dynamic_cast<HarnessProgram*>(base));
}

/// The cases of a part pass together, since its code runs from before the first to after the last.
void HarnessProgram::rehearse(const std::vector<std::size_t>& families, const Passed& passed) {
  Choice choice{.seconds = 0};
  for (const std::size_t family : families) {
    if (found[family].item.head.measured()) choice.parts.insert(found[family].part());
  }
  if (choice.parts.empty()) return;
  const std::vector<std::size_t> order =
      marks.begins ? order_of(choice.parts) : std::vector<std::size_t>();
  const OwnClocks clocks(Mode::plain);
  HarnessProcess process(marks, clocks, 0);
  process.waits_for_driver = !order.empty();
  std::optional<std::size_t> told;
  process.on_output = [&] {
    if (order.empty()) return;
    if (!told) passed({});
    const std::size_t ended = std::min(process.cases_ended(), order.size());
    told = told.value_or(0);
    if (ended == *told ||
        (ended != order.size() && part_of(order[ended]) == part_of(order[ended - 1])))
      return;
    passed({order.data() + *std::exchange(told, ended), order.data() + ended});
  };
  start(process, choice, clocks, 0);
  HarnessProcess::run({{&process}});
  if (order.empty() && !process.output.failure) passed(families);
}

double HarnessProgram::sample(const SampledCase& wanted, Sampler& sampler) {
  const Choice choice{{part_of(wanted.family)}, wanted.seconds};
  const std::vector<std::size_t> order = order_of(choice.parts);
  const auto last =
      static_cast<std::size_t>(std::ranges::find(order, wanted.family) - order.begin());
  // A program may time several cases, and then print them all.
  std::size_t first = last;
  const auto follows = [&](std::size_t k) {
    return !marks.begins && k < order.size() && follows_at_once_[k];
  };
  while (follows(first)) --first;
  if (order.empty() ? found.size() > 1 : first != last || follows(last + 1))
    sampler.include_other_cases();

  const OwnClocks clocks(Mode::plain);
  HarnessProcess process(marks, clocks, 0);
  process.waits_for_driver = marks.are_known();
  process.on_output = [&] {
    sampler.set_timed(process.is_in_case() && (order.empty() || process.cases_ended() == first));
    if (!order.empty() && process.cases_ended() > first) process.end();
  };
  process.on_output();
  start(process, choice, clocks, 0, [&](os::Invocation& program) {
    if (!executable) sampler.watch(program);
  });
  HarnessProcess::run({{&process}});
  sampler.set_timed(false);
  return 0;
}

}  // namespace tare::programs
