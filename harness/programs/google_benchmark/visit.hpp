// One case in one launch of programs that have the preloaded library: how its loops are sized, and
// how the two sides take turns. habits.hpp makes sense of what they report.
#pragma once

#include "programs/google_benchmark/child.hpp"
#include "programs/google_benchmark/habits.hpp"
#include "programs/google_benchmark/names.hpp"

namespace tare::programs {

class CaseVisit {
 public:
  /// Each child is about to run the case. The first is the head's, and a second the base's.
  CaseVisit(const std::vector<Child*>& children, const Traits& traits, Habits& habits,
            const Manner& manner, std::mt19937_64& random);

  /// Runs the case on each side for as short a time as it can. Throws ProgramError.
  void pass();

  /// Measures it, and adds to its habits. A launch that was spoilt, or that only learnt them, gives
  /// no readings. Throws ProgramError.
  void measure(const Metric& metric, Result& result);

  /// False if the library could not follow the program's loops.
  bool saw_loops() const;

 private:
  struct Running : LoopReports {
    Child* child = nullptr;
    std::optional<protocol::turns::Order> steering = {};  ///< For its next order only.
    bool expects_last_loop = false;
  };
  using Sides = std::vector<Running*>;

  /// Whether the length that the source asks for gives way to that of the launch.
  bool is_shortened() const;
  bool is_steered() const;
  Sides running();
  void send(Running& side, protocol::turns::Order order);
  void receive(Running& side);
  void run_at_once(const Sides& sides, const protocol::turns::Order& order);
  void run_one_by_one(const Sides& sides);
  void place_set_ups(const Sides& sides);
  void run_in_turns(Sides sides);
  void steer();
  void run_timed_loops();

  std::vector<Running> sides_;
  Traits traits_;
  Habits& habits_;
  Manner manner_;
  std::mt19937_64& random_;
  bool head_first_;
  bool only_computes_;
  bool takes_turns_;
  double seconds_in_loops_ = 0;
  std::shared_ptr<os::CorePin> core_ = os::CorePin::shared();
};

}  // namespace tare::programs
