#include "programs/google_benchmark/visit.hpp"

#include <cmath>

namespace tare::programs {
namespace {

using protocol::turns::Event;
using protocol::turns::Order;

double turn_for(const Manner& manner, const Habits& habits) {
  if (manner.second_core) return manner.seconds / tuning::swaps_of_cores;
  const double loop = std::max(manner.seconds, habits.paces[0]);
  const double usual =
      std::clamp(loop / tuning::turns_of_a_loop, tuning::shortest_turn, tuning::longest_turn);
  if (!manner.is_against_reference) return usual;
  return std::clamp(tuning::calls_of_a_turn * std::ranges::max(habits.paces), usual,
                    tuning::longest_turn_against_reference);
}

}  // namespace

CaseVisit::CaseVisit(const std::vector<Child*>& children, const Traits& traits, Habits& habits,
                     const Manner& manner, std::mt19937_64& random)
    : traits_(traits),
      habits_(habits),
      manner_(manner),
      random_(random),
      head_first_(random() % 2 == 0),
      only_computes_(only_computes(habits, traits, manner)),
      takes_turns_(takes_turns(habits, traits, manner, children.size())) {
  for (Child* child : children) sides_.emplace_back().child = child;
}

bool CaseVisit::saw_loops() const {
  return std::ranges::none_of(sides_, [](const Running& side) { return side.loops.empty(); });
}

bool CaseVisit::is_shortened() const {
  return manner_.may_steer && traits_.loop_seconds > 2 * manner_.least_seconds() + 1e-3;
}

bool CaseVisit::is_steered() const {
  return manner_.may_steer && traits_.can_be_steered && habits_.follows_steering &&
         !runs_as_written(habits_, traits_) && (traits_.loop_seconds == 0 || is_shortened());
}

CaseVisit::Sides CaseVisit::running() {
  Sides sides;
  for (Running& side : sides_) {
    if (!side.written) sides.insert(head_first_ ? sides.end() : sides.begin(), &side);
  }
  return sides;
}

void CaseVisit::send(Running& side, Order order) {
  order.declared_threads = traits_.declares_threads;
  order.only_computes = only_computes_;
  order.maps_early = only_computes_ && !manner_.is_long && !runs_as_written(habits_, traits_);
  order.weighs_blocks = !habits_.is_known || habits_.keeps_memory;
  if (is_shortened()) {
    order.own_loop = traits_.loop_seconds;
    // A long loop stands for an ordinary run, and so keeps its warm-up.
    order.own_warm_up = manner_.is_long ? 0 : traits_.warm_up_seconds;
  }
  if (const auto steering = std::exchange(side.steering, {})) {
    order.asked = steering->asked;
    order.iterations = steering->iterations;
    order.first_iterations = steering->first_iterations;
  }
  side.child->send(order);
}

void CaseVisit::receive(Running& side) {
  const auto report = side.child->receive();
  if (!report) throw ProgramError(NoteCode::crash, "it ended without a result");
  side.counts_allocations = report->counts_allocations;
  if (report->event == Event::loop_ended) side.loops.push_back(report->loop);
  if (report->event == Event::wrote) side.written = side.child->take_result();
}

/// Until each has ended a loop or the case. Slow set-ups then take their time only once.
void CaseVisit::run_at_once(const Sides& sides, const Order& order) {
  for (Running* side : sides) send(*side, order);
  double longest = 0;
  for (Running* side : sides) {
    receive(*side);
    if (side->child->last().event == Event::loop_ended)
      longest = std::max(longest, side->child->last().loop.wall_seconds);
  }
  seconds_in_loops_ += longest;
}

void CaseVisit::run_one_by_one(const Sides& sides) {
  // The other side's idle threads may spin, and take cores from this one.
  const bool freezes = habits_.uses_threads.is_expected() && sides_.size() == 2;
  for (Running* side : sides) {
    Child& other = *sides_[side == sides_.data() ? sides_.size() - 1 : 0].child;
    if (freezes) other.freeze(true);
    run_at_once({side}, {});
    if (freezes) other.freeze(false);
  }
}

/// A quick set-up runs on the core of the turns, and leaves its data in that core's caches. A slow
/// one has every core if no other job runs, so that both sides can run it at once. So has a case's
/// first one if it may start threads, or a pool that a later case uses.
void CaseVisit::place_set_ups(const Sides& sides) {
  for (const Running* side : sides) {
    const bool stays = takes_turns_ && !(habits_.has_slow_set_up() && manner_.has_machine) &&
                       (manner_.has_no_threads || !side->loops.empty());
    side->child->pin(stays ? std::optional(core_->core()) : std::nullopt);
  }
}

void CaseVisit::run_in_turns(Sides sides) {
  Order turn{.turn_seconds = turn_for(manner_, habits_)};
  place_set_ups(sides);
  run_at_once(sides, turn);
  const auto is_in_loop = [](const Running* side) {
    return side->child->last().event == Event::loop_begins ||
           side->child->last().event == Event::turn_over;
  };
  for (const Running* side : sides) side->child->pin(core_->core());
  const double started = os::now();
  while (std::ranges::any_of(sides, is_in_loop)) {
    // With turns of one length, a regular interruption could always fall to one side.
    turn.turn_seconds =
        turn_for(manner_, habits_) * std::uniform_real_distribution(0.6, 1.4)(random_);
    if (manner_.second_core && std::ranges::all_of(sides, is_in_loop)) {
      // The side on the driver's core goes last, or it would keep the driver from starting the
      // other.
      std::ranges::reverse(sides);
      sides.front()->child->pin(manner_.second_core);
      sides.back()->child->pin(core_->core());
      for (Running* side : sides) send(*side, turn);
      for (Running* side : sides) receive(*side);
      continue;
    }
    for (Running* side : sides) {
      if (!is_in_loop(side)) continue;
      os::avoid_tick(turn.turn_seconds + tuning::turn_overrun);
      send(*side, turn);
      receive(*side);
    }
  }
  seconds_in_loops_ += os::now() - started;
  place_set_ups(sides);
}

/// Runs the loop of one iteration, and sets the iterations of the next. See protocol/turns.hpp.
void CaseVisit::steer() {
  const auto [fastest, slowest] = std::minmax(habits_.paces[0], habits_.paces[sides_.size() - 1]);
  const double least = sides_[0].child->least_seconds();
  Order claim{.claimed_nanoseconds = std::llround(least * 1e9 / 9.8765)};
  // A long loop is left to take its last step itself, as in an ordinary run. Later iterations may
  // be far slower than the early ones that gave the pace. A loop that waits is steered all the way:
  // that step is sized by CPU time, and would go many times too far. So is one whose brief loops
  // were long enough to show its later pace.
  const bool knows_pace = seconds_for(habits_, traits_, tuning::brief_loop, false) > least / 5;
  const double aim = !manner_.is_long || habits_.waits.is_expected() ? 2 * least
                     : knows_pace                                    ? 1.4 * least
                                                                     : least / 5;
  Sides steered;
  for (Running* side : running()) {
    const double own = habits_.paces.at(static_cast<std::size_t>(side - sides_.data()));
    const double pace = slowest < tuning::most_for_equal_counts * fastest ? fastest : own;
    const std::int64_t iterations = std::llround(aim / std::max(pace, 1e-11));
    side->expects_last_loop = true;
    if (iterations < 2 || own > 1.5 * aim) continue;
    // The loop of one iteration is a warm-up too, and is left out only where it costs a set-up.
    if (habits_.has_slow_set_up() && habits_.is_known && habits_.slow_start == 0 &&
        !manner_.warms_up && traits_.loop_seconds == 0 && side->child->can_set_first_loop()) {
      side->steering = {.first_iterations = iterations};
      continue;
    }
    side->steered_to = iterations;
    steered.push_back(side);
  }
  run_at_once(steered, claim);
  const double asked = least * 1.4 / (static_cast<double>(claim.claimed_nanoseconds) * 1e-9);
  for (Running* side : steered) side->steering = {.asked = asked, .iterations = side->steered_to};
}

/// Any loop may turn out to be the one that is reported, so each is run with care.
void CaseVisit::run_timed_loops() {
  for (Sides sides = running(); !sides.empty(); sides = running()) {
    // One that is ready for its last loop waits for the other to get there.
    const auto is_ready = [](const Running* side) { return side->expects_last_loop; };
    if (!std::ranges::all_of(sides, is_ready)) std::erase_if(sides, is_ready);
    if (takes_turns_) {
      run_in_turns(sides);
    } else if (habits_.is_known) {
      run_one_by_one(sides);
    } else {
      run_at_once(sides, {});
    }
    // After a loop that took a tenth of the least time, Google Benchmark aims for all of it.
    for (Running* side : sides) {
      const auto& loop = side->child->last().loop;
      const double took = loop.waits > 0 ? loop.wall_seconds : loop.timed_seconds;
      side->expects_last_loop |= took > 0.1 * manner_.least_seconds();
    }
  }
}

void CaseVisit::pass() {
  place_set_ups(running());
  for (Sides sides = running(); !sides.empty(); sides = running())
    run_at_once(sides, {.claimed_nanoseconds = 1'000'000'000'000});
}

void CaseVisit::measure(const Metric& metric, Result& result) {
  const double started = os::now();
  place_set_ups(running());
  if (manner_.warms_up) run_at_once(running(), {});
  for (std::size_t k = 0; k != sides_.size() && !habits_.is_known; ++k)
    habits_.paces.at(k) = sides_[k].child->last().loop.wall_seconds;
  if (is_steered()) steer();
  run_timed_loops();
  const double set_up = os::now() - started - seconds_in_loops_;
  result.set_up_seconds = set_up;

  result.head.failure = sides_[0].written->failure();
  if (sides_.size() == 2) result.base.failure = sides_[1].written->failure();
  if (result.head.failure || result.base.failure || !saw_loops()) return;
  const std::vector<LoopReports> reports(sides_.begin(), sides_.end());
  const auto [habits, readings] = learn(habits_, reports, set_up, traits_, manner_, metric);
  habits_ = habits;
  result.least_seconds = habits.set_up_seconds + std::max(habits.paces[0], habits.paces[1]);
  if (!readings.empty()) result.head.reading = readings[0];
  if (readings.size() == 2) result.base.reading = readings[1];
}

}  // namespace tare::programs
