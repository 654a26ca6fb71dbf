#include "causes/attribution.hpp"

#include <boost/container_hash/hash.hpp>

#include "causes/stacks.hpp"

namespace tare::causes {
namespace {

using namespace protocol::samples;

bool marks_untimed_part(const Step* step) { return step->frame.function == "tare_untimed"; }

bool awaits_child(const Step* step) {
  const std::string& name = step->frame.function;
  return step->owner == Owner::system && (name.starts_with("wait") || name == "sigsuspend");
}

/// A signal is taken once the instruction that held the processor up has finished, so the time
/// belongs to the one before, or to a slow one just before that. That is not so for one that
/// faulted or was halfway. Where branches join, it cannot be told which came before, unless each of
/// them ends in a slow one.
Site culprit_before(Site next, const Sample& sample) {
  const Instruction* const instruction = next.instruction();
  if (sample.events[page_faults] != 0 || next.address == next.function().extent.start) return next;
  if (instruction == nullptr) return {next.file, next.address - 1};
  if (instruction->repeats) return {next.file, instruction->address};
  if (instruction->waits_for != 0) return {next.file, instruction->waits_for};
  if (instruction->starts_block) return {next.file, instruction->address};
  return {next.file, (instruction - 1)->address};
}

class Attribution {
 public:
  Attribution(const Recording& recording, ObjectFiles& files)
      : recording_(recording), files_(files) {
    for (const Sample& sample : recording.samples()) {
      if (sample.depth != 0) follow(sample);
    }
    const auto is_marked = [](const auto& entry) { return entry.second.is_marked; };
    const bool has_marks = std::ranges::any_of(paths_, is_marked);
    std::erase_if(kept_, [&](const auto& entry) {
      const auto& [sample, path] = entry;
      const Found& found = path->second;
      return found.is_untimed || (has_marks && sample->is_first_thread && !found.is_marked);
    });
  }

  Profile profile(double nanoseconds) {
    const Durations spent = durations();
    // A wait for other threads or processes is explained by their work, and by its sampling.
    const double own_waiting =
        std::clamp(spent.elapsed - spent.working - spent.of_others, 0.0, spent.waiting);
    const double whole = spent.working + own_waiting;
    if (whole == 0) throw std::runtime_error("its timed part gave no samples");
    double operations = recording_.operations;
    if (nanoseconds == 0 || recording_.has_other_cases)
      nanoseconds = 1e9 * spent.elapsed / std::max(operations, 1.0);
    if (operations == 0) operations = 1e9 * spent.elapsed / nanoseconds;

    Profile result{{}, nanoseconds, 0, operations, recording_.huge_page_bytes()};
    result.has_other_cases = recording_.has_other_cases;
    for (const auto& [sample, path] : kept_) {
      const double seconds = !sample->is_waiting ? sample->seconds
                             : counts_wait(path->second)
                                 ? sample->seconds * own_waiting / spent.waiting
                                 : 0;
      const double time = nanoseconds * seconds / whole;
      Spot& spot = spot_at(path->first);
      spot.time += time;
      spot.time_with_denormals += sample->met_denormals ? time : 0;
      spot.is_in_system_call |= sample->is_in_system_call || sample->is_waiting;
      for (int event = 0; event != event_count; ++event)
        spot.events.at(event) += sample->events.at(event) / operations;
      result.samples += time > 0 ? 1 : 0;
    }
    share_out_blocks();
    for (auto& [sites, spot] : spots_) result.spots.push_back(std::move(spot));
    return result;
  }

 private:
  using Sites = std::vector<Site>;  ///< An instruction, and then the calls that led to it.
  struct Found {
    bool is_marked = false;
    bool is_untimed = false;
    bool awaits_child = false;
  };
  using Paths = std::map<Sites, Found>;

  static Stack stack_of(const Sites& sites) {
    return whole_stack(sites[0], std::span(sites).subspan(1));
  }

  void follow(const Sample& sample) {
    Sites sites;
    for (const std::uint64_t place : std::span(sample.places).first(sample.depth)) {
      // A return address follows its call.
      const auto [path, offset] = recording_.locate(sample.image, place - (sites.empty() ? 0 : 1));
      ObjectFile& file = files_[path];
      sites.push_back({&file, file.address_of(offset)});
    }
    sites[0] = culprit_before(sites[0], sample);
    const auto [path, is_new] = paths_.try_emplace(std::move(sites));
    if (is_new) {
      const Stack stack = stack_of(path->first);
      path->second = {std::ranges::any_of(stack, marks_timed_part),
                      std::ranges::any_of(stack, marks_untimed_part),
                      std::ranges::any_of(stack, awaits_child)};
    }
    kept_.emplace_back(&sample, path);
    has_children_ |=
        sample.round == kept_[0].first->round && sample.process != kept_[0].first->process;
  }

  /// A wait for a child says nothing that the child's own samples do not.
  bool counts_wait(const Found& path) const { return !path.awaits_child || !has_children_; }

  struct Durations {
    double elapsed = 0;  ///< In each round, that of the first thread that lasted longest.
    double working = 0;
    double waiting = 0;
    double of_others = 0;  ///< The part of `working` that is not that thread's.
  };

  Durations durations() const {
    Durations sums;
    std::map<std::uint32_t, std::map<int, std::pair<double, double>>> rounds;
    for (const auto& [sample, path] : kept_) {
      const double work = sample->is_waiting ? 0 : sample->seconds;
      auto& [all, working] = rounds[sample->round][sample->is_first_thread ? sample->process : 0];
      all += sample->seconds;
      working += work;
      sums.working += work;
      sums.of_others += work;
      sums.waiting += sample->is_waiting && counts_wait(path->second) ? sample->seconds : 0;
    }
    for (auto& [round, threads] : rounds) {
      if (threads.size() > 1) threads.erase(0);
      const auto [all, working] =
          std::ranges::max_element(threads, {}, [](auto& one) { return one.second; })->second;
      sums.elapsed += all;
      sums.of_others -= working;
    }
    return sums;
  }

  Spot& spot_at(const Sites& sites) {
    const auto [known, is_new] = spots_.try_emplace(sites);
    Spot& spot = known->second;
    if (!is_new) return spot;
    spot.stack = trimmed(stack_of(sites));
    if (const Instruction* const instruction = sites[0].instruction())
      spot.instruction = *instruction;
    spot.block = sites[0].function().hash;
    return spot;
  }

  /// Adds the instructions that must have run with the sampled ones.
  void share_out_blocks() {
    struct Times {
      double all = 0;
      double adrift = 0;
    };
    std::map<Sites, Times> blocks;  // By their first instructions.
    for (auto& [sites, spot] : spots_) {
      const Instruction* first = sites[0].instruction();
      if (first == nullptr) spot.block_share = spot.cost = spot.time;
      if (first == nullptr || spot.time == 0) continue;
      const bool stalls = first->is_slow || first->uses_memory || spot.is_in_system_call;
      spot.cost = stalls ? 0.95 * spot.time : 0;
      while (!first->starts_block) --first;
      Sites start = sites;
      start[0].address = first->address;
      blocks[start].all += spot.time;
      blocks[start].adrift += spot.time - spot.cost;
    }
    for (const auto& [start, times] : blocks) {
      const std::vector<Instruction>& all = start[0].function().instructions;
      const auto first = all.begin() + (start[0].instruction() - all.data());
      const std::span block(
          first, std::find_if(first + 1, all.end(), std::mem_fn(&Instruction::starts_block)));
      std::size_t hash = 0;
      for (const Instruction& each : block)
        boost::hash_combine(hash, std::tie(each.text, each.operation));
      Sites sites = start;
      for (const Instruction& each : block) {
        sites[0].address = each.address;
        Spot& spot = spot_at(sites);
        spot.block = hash;
        spot.block_share = times.all / static_cast<double>(block.size());
        spot.cost += times.adrift / static_cast<double>(block.size());
      }
    }
  }

  const Recording& recording_;
  ObjectFiles& files_;
  Paths paths_;
  bool has_children_ = false;
  std::vector<std::pair<const Sample*, Paths::iterator>> kept_;
  std::map<Sites, Spot> spots_;
};

}  // namespace

Profile attribute(const Recording& recording, ObjectFiles& files, double nanoseconds) {
  return Attribution(recording, files).profile(nanoseconds);
}

}  // namespace tare::causes
