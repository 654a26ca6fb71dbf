// Measures the cases of one or two Google Benchmark programs. Each launch starts one process for
// each side, which runs the cases in its own order, as an ordinary run does. A preloaded library
// lets the two take turns inside each timed loop (visit.hpp).
//
// Where that cannot be, each side runs from start to end and then the other does: a whole launch.
// A case that fails while it takes turns is tried that way too, and only a failure there counts.
#pragma once

#include <span>

#include "programs/google_benchmark/visit.hpp"

namespace tare::programs {

class BenchmarkTimer final : public Measurer {
 public:
  /// `base` may be null.
  BenchmarkTimer(const BenchmarkProgram& head, const BenchmarkProgram* base);

  void run(const Batch& launch, std::mt19937_64& random) override;
  std::unique_ptr<Measurer> for_another_job() const override;
  Notes notes() const override;
  /// See `Program::rehearse`.
  void rehearse(const std::vector<std::size_t>& families, const Passed& passed);

 private:
  using Requests = std::span<const Request>;

  /// The processes of one launch, and the options that they share.
  struct Together {
    Manner manner;
    std::mt19937_64& random;
    std::array<std::optional<Child>, 2> children = {};
  };

  /// What all jobs have learnt. Each works on a copy during a launch.
  struct SharedHabits {
    std::mutex mutex;
    std::vector<Habits> of_families;
  };

  void run_groups(const Batch& launch, std::mt19937_64& random);
  /// Both return whether to go on.
  bool run_together(Requests requests, double seconds, const Batch& launch,
                    std::mt19937_64& random);
  bool run_whole(std::vector<Request> requests, const Batch& launch, std::mt19937_64& random);

  bool uses_threads(std::size_t family) const;
  bool needs_machine(std::size_t family) const;
  std::vector<Child*> bring_to(Requests requests, Together& together);
  void visit(Requests requests, Together& together, Result& result);
  void finish(std::optional<Child>& child);
  std::vector<std::size_t> families_for(std::size_t side, Requests requests) const;
  std::vector<Result> launch_whole(Requests batch, const Batch& launch, bool head_first);

  std::array<const BenchmarkProgram*, 2> programs_;  ///< The head, and the base.
  Metric metric_;
  os::Descriptor library_;
  std::shared_ptr<SharedHabits> shared_ = std::make_shared<SharedHabits>();
  std::vector<Habits> habits_;  ///< For each of the head's families.
  std::string why_whole_;       ///< If it is not empty, every case runs in whole launches.
  bool uses_gpu_;  ///< Which would go on with one side's work during the other's turns.
  bool fails_at_its_end_ = false;
  Notes notes_;
};

}  // namespace tare::programs
