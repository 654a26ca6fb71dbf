// Launches in which both programs are alive at once. timer_whole.cpp has the other kind.
#include "programs/google_benchmark/timer.hpp"

#include <fcntl.h>

namespace tare::programs {
namespace {

/// The characters of one filter. The C++ library refuses far longer expressions.
constexpr std::size_t longest_filter = 20'000;

std::vector<Request> up_to_last_timed(std::vector<Request> requests) {
  while (!requests.empty() && !requests.back().is_timed) requests.pop_back();
  return requests;
}

std::string failing(const ProgramError& failure) {
  return fmt::format("it failed while taking turns ({})", failure.what());
}

}  // namespace

BenchmarkTimer::BenchmarkTimer(const BenchmarkProgram& head, const BenchmarkProgram* base)
    : programs_{&head, base},
      metric_(head.metric),
      library_(os::open_own_library("libtare_turns.so")),
      uses_gpu_(head.executable->contains(".nv_fatbin")) {
  shared_->of_families.resize(head.names.size());
  why_whole_ = head.executable->why_closed();
  if (why_whole_.empty() && base != nullptr) why_whole_ = base->executable->why_closed();
  if (library_.get() < 0) why_whole_ = "libtare_turns.so is missing; install tare whole";
  if (head.settings.whole_launches) why_whole_ = "--whole-launches";
}

Notes BenchmarkTimer::notes() const {
  if (why_whole_.empty()) return notes_;
  return {note(NoteCode::whole_launches, programs_[0]->name, why_whole_)};
}

bool BenchmarkTimer::uses_threads(std::size_t family) const {
  return habits_[family].uses_threads.is_expected() ||
         programs_[0]->traits(family).declares_threads;
}

/// Only a case that takes turns has both sides meet another job alike.
bool BenchmarkTimer::needs_machine(std::size_t family) const {
  return !why_whole_.empty() || !habits_[family].why_apart.empty() ||
         !only_computes(habits_[family], programs_[0]->traits(family), {.is_long = true});
}

std::unique_ptr<Measurer> BenchmarkTimer::for_another_job() const {
  if (!why_whole_.empty() || uses_gpu_) return nullptr;
  auto other = std::make_unique<BenchmarkTimer>(*programs_[0], programs_[1]);
  other->shared_ = shared_;
  return other;
}

void BenchmarkTimer::run(const Batch& launch, std::mt19937_64& random) {
  std::unique_lock lock(shared_->mutex);
  habits_ = shared_->of_families;
  lock.unlock();
  run_groups(launch, random);
  lock.lock();
  for (const Request& request : launch.requests) {
    if (request.is_timed) shared_->of_families[request.family] = habits_[request.family];
  }
}

void BenchmarkTimer::run_groups(const Batch& launch, std::mt19937_64& random) {
  const auto core = os::CorePin::shared();
  const auto manner_of = [&](const Request& request) {
    const Traits traits = programs_[0]->traits(request.family);
    const Habits& habits = habits_[request.family];
    Manner manner{seconds_for(habits, traits, launch.seconds, launch.is_long), launch.is_long};
    manner.warms_up = needs_warm_up(habits, traits, manner);
    return manner;
  };
  const bool any_warms_up = std::ranges::any_of(launch.requests, [&](const Request& request) {
    return request.is_timed && manner_of(request).warms_up;
  });
  const bool any_failed = std::ranges::any_of(launch.requests, [&](const Request& request) {
    return request.shared_file.empty() && !habits_[request.family].why_apart.empty();
  });
  // The least time of a loop is the same for a whole process. So is the warm-up, which costly
  // loops cannot afford, and which would use up a first call.
  std::map<std::pair<double, bool>, std::vector<Request>> groups;
  std::vector<Request> whole;
  for (const Request& request : launch.requests) {
    Habits& habits = habits_[request.family];
    if (!request.shared_file.empty()) habits.why_apart = sharing(request.shared_file);
    const bool together = why_whole_.empty() && habits.why_apart.empty();
    const Manner manner = manner_of(request);
    const bool is_costly = habits.has_costly_loops() || habits.has_slow_set_up();
    const bool shuns_warm_up = runs_as_written(habits, programs_[0]->traits(request.family)) ||
                               (!launch.is_long && is_costly && !manner.warms_up);
    if (together && (request.is_timed || habits.is_known))
      groups[{manner.seconds, any_warms_up && shuns_warm_up}].push_back(request);
    // A case that failed may have done so because of an earlier one, which a long launch shows.
    if (launch.is_long && any_failed && why_whole_.empty()) {
      whole.emplace_back(request).is_timed = request.is_timed && !together;
    } else if (!together && (request.is_timed || !request.shared_file.empty())) {
      whole.push_back(request);
    }
  }
  for (auto& [kind, requests] : groups) {
    if (!run_together(up_to_last_timed(requests), kind.first, launch, random)) return;
  }
  run_whole(up_to_last_timed(whole), launch, random);
}

/// As many of the requests' families as one process can run, in that order.
std::vector<std::size_t> BenchmarkTimer::families_for(std::size_t side, Requests requests) const {
  std::vector<std::size_t> families;
  std::size_t length = 0;
  for (const Request& request : requests) {
    const auto family = request.family_on(side);
    if (!family) continue;
    const std::vector<std::string>& names = programs_.at(side)->names;
    length += filter_growth(families.empty() ? "" : names[families.back()], names[*family]);
    if (!families.empty() && (*family < families.back() || length > longest_filter ||
                              programs_.at(side)->shuffles_cases))
      break;
    families.push_back(*family);
  }
  return families;
}

/// A program that fails only as it ends may have any of its cases to blame.
void BenchmarkTimer::finish(std::optional<Child>& child) {
  try {
    if (child && child->upcoming.empty()) child->finish();
  } catch (const ProgramError& failure) {
    why_whole_ = std::string("as it ended, it ") + failure.what();
  }
  child.reset();
}

/// The sides that have the first of the requests, each about to run it.
std::vector<Child*> BenchmarkTimer::bring_to(Requests requests, Together& together) {
  std::vector<std::size_t> families = {requests[0].family};
  if (requests[0].base_family) families.push_back(*requests[0].base_family);
  std::vector<Child*> children;
  std::vector<std::size_t> started;
  for (std::size_t side = 0; side != families.size(); ++side) {
    std::optional<Child>& child = together.children.at(side);
    if (!child || std::ranges::count(child->upcoming, families[side]) == 0) {
      finish(child);
      child.emplace(*programs_.at(side), families_for(side, requests),
                    Child::Options{.seconds = together.manner.least_seconds(),
                                   .warms_up = together.manner.warms_up,
                                   .library = library_.path()});
      started.push_back(side);
    }
    children.push_back(&*child);
  }
  for (const std::size_t side : started) {
    try {
      const auto report = children[side]->receive();
      if (!report) throw ProgramError(NoteCode::error, "did not load the library");
      if (!children[side]->results().empty())
        throw ProgramError(NoteCode::error, "gave no sign of its timed loops");
      children[side]->skip_output();
      if (!report->counts_allocations)
        add_once(notes_, note(NoteCode::no_allocation_counts, programs_.at(side)->name));
    } catch (const ProgramError& failure) {
      why_whole_ = std::string("with libtare_turns.so preloaded, it ") + failure.what();
      throw;
    }
  }
  for (std::size_t side = 0; side != families.size(); ++side) {
    for (Habits none; children[side]->upcoming.front() != families[side];) {
      const Traits traits = programs_.at(side)->traits(children[side]->upcoming.front());
      CaseVisit({children[side]}, traits, none, together.manner, together.random).pass();
    }
  }
  return children;
}

void BenchmarkTimer::visit(Requests requests, Together& together, Result& result) {
  Habits& habits = habits_[requests[0].family];
  double started = os::now();
  try {
    const std::vector<Child*> children = bring_to(requests, together);
    started = os::now();
    together.manner.is_screen = requests[0].is_screen();
    CaseVisit visit(children, programs_[0]->traits(requests[0].family), habits, together.manner,
                    together.random);
    requests[0].is_timed ? visit.measure(metric_, result) : visit.pass();
    result.seconds = os::now() - started;
    for (const auto& failure : {result.head.failure, result.base.failure}) {
      if (failure && failure->outcome() == Outcome::failed) habits.why_apart = failing(*failure);
    }
    if (result.head.failure || result.base.failure || !requests[0].is_timed) return;
    if (!visit.saw_loops()) why_whole_ = "its timed loops cannot be followed";
  } catch (const ProgramError& failure) {
    result.seconds = os::now() - started;
    if (why_whole_.empty() && dynamic_cast<const OutOfOrder*>(&failure) == nullptr)
      habits.why_apart = failing(failure);
    for (std::optional<Child>& child : together.children) child.reset();
  }
}

void BenchmarkTimer::rehearse(const std::vector<std::size_t>& families, const Passed& passed) {
  std::vector<Request> all;
  all.reserve(families.size());
  for (const std::size_t family : families) all.push_back({.family = family});
  std::mt19937_64 random;
  Together together{{.seconds = tuning::first_loop}, random};
  for (Requests rest = all; !rest.empty() && why_whole_.empty(); rest = rest.subspan(1)) {
    try {
      const std::vector<Child*> children = bring_to(rest, together);
      passed({});
      Habits none;
      CaseVisit(children, programs_[0]->traits(rest[0].family), none, together.manner, random)
          .pass();
      passed({rest[0].family});
    } catch (const ProgramError&) {
      together.children[0].reset();
    }
  }
  // Whole launches tell no case from the next, but still show which files are used.
  habits_.resize(programs_[0]->names.size());
  if (!why_whole_.empty()) run_whole(all, {.take = [](auto&) { return true; }}, random);
}

bool BenchmarkTimer::run_together(Requests requests, double seconds, const Batch& launch,
                                  std::mt19937_64& random) {
  Manner manner{.seconds = seconds,
                .is_long = launch.is_long,
                .may_steer = !programs_[0]->has_lengths_from_user(),
                .may_take_turns = !uses_gpu_,
                .has_no_threads = true,
                .has_machine = launch.has_machine,
                .is_against_reference = programs_[0] == programs_[1]};
  if (launch.has_machine && launch.only_checks)
    manner.second_core = os::free_core({sched_getcpu()});
  for (const Request& request : requests) {
    const Habits& habits = habits_[request.family];
    manner.warms_up |=
        request.is_timed && needs_warm_up(habits, programs_[0]->traits(request.family), manner);
    manner.has_no_threads &= habits.is_known && !uses_threads(request.family);
  }
  Together together{manner, random};
  for (; !requests.empty() && why_whole_.empty(); requests = requests.subspan(1)) {
    Result result{requests[0].index};
    const std::size_t family = requests[0].family;
    visit(requests, together, result);
    if (!habits_[family].why_apart.empty()) result.head = result.base = {};
    result.needs_machine = needs_machine(family);
    if (requests[0].is_timed && !launch.take(result)) return false;
  }
  for (std::optional<Child>& child : together.children) finish(child);
  return true;
}

}  // namespace tare::programs
