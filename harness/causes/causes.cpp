#include "causes/causes.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <span>

#include "causes/blame.hpp"
#include "model/numbers.hpp"

namespace tare::causes {
namespace {

using namespace protocol::samples;

/// A mechanism is named if it can account for so much of the gain.
constexpr double least_share_of_gain = 0.2;
/// Of a call's cost, at least so much of the gain must be in the callee itself.
constexpr double least_share_in_callee = 0.05;

struct CountedEvent {
  Event event;
  NoteCode code;
  const char* noun;
  double nanoseconds;  ///< About the most that one costs.
};

constexpr std::array<CountedEvent, 5> counted_events = {
    {{page_faults, NoteCode::more_page_faults, "page faults", 2000},
     {context_switches, NoteCode::more_context_switches, "context switches", 1e6},
     {cache_misses, NoteCode::more_misses, "cache misses", 80},
     {tlb_misses, NoteCode::more_misses, "misses of the TLB", 30},
     {branch_misses, NoteCode::more_misses, "mispredicted branches", 8}}};

Amount time_where(const std::function<bool(const Spot&)>& holds) {
  return [=](const Spot& spot) { return holds(spot) ? spot.time : 0; };
}

std::string innermost_name(const Spot& spot) {
  return spot.stack.empty() ? "" : spot.stack[0]->frame.function;
}

/// The innermost one that was not inlined, or else the outermost.
std::string_view compiled_routine(std::span<const Step* const> steps) {
  if (steps.empty()) return {};
  return (*std::ranges::find(steps.begin(), steps.end() - 1, false, &Step::is_inlined))->routine;
}

/// The share of a side's time that is in blocks which have one of these hashes.
double share_in(const Profile& side, const std::set<std::size_t>& blocks) {
  return total(side, time_where([&](auto& spot) { return blocks.contains(spot.block); })) /
         side.time;
}

std::set<std::size_t> blocks_with(const Profile& side, bool (*holds)(const Spot&)) {
  std::set<std::size_t> blocks;
  for (const Spot& spot : side.spots) {
    if (holds(spot)) blocks.insert(spot.block);
  }
  return blocks;
}

class Rules {
 public:
  Rules(const Profile& base, const Profile& head, Edits& edits, const Question& question,
        const std::filesystem::path& root)
      : base_(base),
        head_(head),
        edits_(edits),
        question_(question),
        root_(root),
        gain_(head.time - base.time),
        function_(question.is_slower ? blame_function(base, head, edits) : Blame()) {
    const auto any = [](const Spot&) { return true; };
    is_same_code_ = share_in(head, blocks_with(base, any)) > 0.9 &&
                    share_in(base, blocks_with(head, any)) > 0.75;
  }

  Causes apply() {
    // An allocation that takes little of the time must not hide what takes the rest.
    const bool allocator_is_slow = question_.is_slower && costly(&Spot::is_in_allocator);
    if (allocator_is_slow) allocation_rule(true);
    if (question_.is_slower && gain_ > 0) {
      event_rules();
      huge_page_rule();
      denormal_rule();
      system_call_rule();
      if (!is_same_code_) {
        atomic_rule();
        call_rule();
        vector_rule();
      }
      code_rule();
      if (!function_.is_edited && !is_same_code_ && !removal_rule()) inlined_edit_rule();
    }
    if (!allocator_is_slow) allocation_rule(false);
    if (is_stripped_) add(NoteCode::stripped);
    if (lacks_line_ && !is_stripped_) add(NoteCode::no_debug_information);
    return found_;
  }

 private:
  void add(NoteCode code, const auto&... values) { found_.notes.push_back(note(code, values...)); }

  bool of_variant() const { return question_.against == HeldAgainst::reference; }
  const char* article() const { return of_variant() ? "an extra" : "a new"; }

  std::string change(const std::string& is, const std::string& was) const {
    return fmt::format("{}, {} {}", is, of_variant() ? "against" : "from", was);
  }
  std::string count_change(double is, double was) const {
    return change(amount(is) + " per operation", amount(was));
  }
  std::string time_change(double gain) const {
    const std::string whole = "+" + duration(gain_) + " per operation";
    return gain > 0.9 * gain_ ? whole : fmt::format("+{} of the {}", duration(gain), whole);
  }

  /// Returns the words for a place.
  std::string name(const Stack& steps) {
    const Place place = place_of(steps, root_);
    is_stripped_ |= !steps.empty() && steps[0]->is_unnamed;
    lacks_line_ |= place.empty() || place[0].file.empty();
    if (place.empty()) return "the timed code";
    if (std::ranges::none_of(found_.places, [&](auto& old) { return old[0] == place[0]; }))
      found_.places.push_back(place);
    return place[0].spelled();
  }

  /// Its `gain` is that of all lines. Nothing if the head has none of the amount.
  std::optional<Blame> line_with_most_gain(const Amount& amount) const {
    for (Blame line : lines_by_gain(base_, head_, amount)) {
      if (line.spot == nullptr) continue;
      line.gain = total(head_, amount) - total(base_, amount);
      return line;
    }
    return std::nullopt;
  }

  /// Likewise for a kind of time, if that accounts for enough of the gain.
  std::optional<Blame> costly(const std::function<bool(const Spot&)>& holds) const {
    const auto line = line_with_most_gain(time_where(holds));
    return line && line->gain >= least_share_of_gain * gain_ ? line : std::nullopt;
  }

  void allocation_rule(bool is_slow) {
    const double was =
        question_.allocations[0].value_or(rounded(total(base_, count_of(allocations)), 2));
    const double is =
        question_.allocations[1].value_or(rounded(total(head_, count_of(allocations)), 2));
    const auto line = line_with_most_gain(count_of(allocations));
    if (!line || !(question_.allocates_more || (is_slow && is > 1.3 * was))) return;
    add(NoteCode::new_allocation, article(), name(line->steps),
        line->spot->is_in_allocator() ? innermost_name(*line->spot) : "the allocator",
        count_change(is, was));
  }

  void event_rules() {
    for (const auto& [event, code, noun, nanoseconds] : counted_events) {
      const double was = total(base_, count_of(event));
      const double is = total(head_, count_of(event));
      // A few can be anybody's, such as the first use of an array.
      const double chance = 0.05 * head_.samples / head_.operations;
      const bool is_rare =
          event == context_switches ? !costly(&Spot::is_in_system_call) : is < chance;
      if (is <= 1.5 * was || (is - was) * nanoseconds < least_share_of_gain * gain_ || is_rare)
        continue;
      add(code, noun, name(line_with_most_gain(count_of(event)).value().steps),
          count_change(rounded(is, 2), rounded(was, 2)));
    }
  }

  void huge_page_rule() {
    constexpr double least_lost = 8 << 20;
    if (head_.huge_page_bytes > base_.huge_page_bytes / 2 ||
        base_.huge_page_bytes - head_.huge_page_bytes < least_lost)
      return;
    if (const auto line = line_with_most_gain(&Spot::time)) {
      add(NoteCode::lost_huge_pages,
          change(in_bytes(head_.huge_page_bytes), in_bytes(base_.huge_page_bytes)),
          name(line->steps), time_change(gain_));
    }
  }

  /// The flag tells only that there was one since the last sample, so the time gives the line.
  void denormal_rule() {
    const double was = total(base_, &Spot::time_with_denormals) / base_.time;
    const double is = total(head_, &Spot::time_with_denormals) / head_.time;
    if (is - was < 0.5) return;
    const auto with_vectors = [](const Spot& spot) {
      return spot.instruction.text.empty() || spot.instruction.text.find("mm") != std::string::npos;
    };
    if (const auto line = line_with_most_gain(time_where(with_vectors)))
      add(NoteCode::denormals, name(line->steps), time_change(gain_));
  }

  void system_call_rule() {
    const auto line = costly(&Spot::is_in_system_call);
    if (!line) return;
    const std::string callee = innermost_name(*line->spot);
    const bool is_old = std::ranges::any_of(base_.spots, [&](const Spot& spot) {
      return spot.is_in_system_call && innermost_name(spot) == callee;
    });
    const bool is_direct = !line->steps.empty() && line->steps[0] == line->spot->stack[0];
    add(NoteCode::system_call, is_old ? "more time in a" : article(), name(line->steps),
        is_direct ? "the kernel" : callee, time_change(line->gain));
  }

  void atomic_rule() {
    const auto line = costly(
        [](const Spot& spot) { return spot.instruction.is_atomic && !spot.is_in_allocator(); });
    if (!line) return;
    add(NoteCode::new_atomic, article(), name(line->steps), line->spot->instruction.text,
        time_change(line->gain));
  }

  /// A function with a loop of its own may be called seldom, and then the call costs nothing.
  void call_rule() {
    std::set<std::string_view> called_before;
    for (const Spot& spot : base_.spots) {
      for (const Step* step : spot.stack) {
        if (!step->is_inlined) called_before.insert(step->routine);
      }
    }
    for (const bool indirectly : {true, false}) {
      // The caller's step, for the outermost such call.
      const auto call_in = [&](const Spot& spot) {
        const Stack& stack = spot.stack;
        for (std::size_t k = stack.size(); k-- > 1;) {
          const Step& callee = *stack[k - 1];
          if (!callee.is_inlined && !callee.is_unnamed && !is_allocator(callee.frame.function) &&
              stack[k]->calls_indirectly == indirectly && !called_before.contains(callee.routine))
            return k;
        }
        return std::size_t{0};
      };
      const auto line = line_with_most_gain(time_where([&](const Spot& spot) {
        return call_in(spot) != 0 && !spot.is_in_system_call &&
               (!spot.instruction.is_in_loop || spot.stack[0]->owner == Owner::system);
      }));
      if (!line || line->gain < least_share_in_callee * gain_) continue;
      const Stack& stack = line->spot->stack;
      const auto caller = stack.begin() + static_cast<std::ptrdiff_t>(call_in(*line->spot));
      // Values must wait on the stack during a call, which can cost more than the callee does.
      const std::string_view calling = compiled_routine({caller, stack.end()});
      const auto on_stack = time_where([&](const Spot& spot) {
        return spot.instruction.uses_stack && compiled_routine(spot.stack) == calling;
      });
      const double gain =
          line->gain + std::max(0.0, total(head_, on_stack) - total(base_, on_stack));
      if (gain < least_share_of_gain * gain_) continue;
      add(indirectly ? NoteCode::indirect_call : NoteCode::new_call, article(),
          name(Spot{{caller, stack.end()}}.to_blame()), (*std::prev(caller))->frame.function,
          time_change(gain));
    }
  }

  void vector_rule() {
    const auto is_vector = [](const Spot& spot) { return spot.instruction.is_vector; };
    const auto vector_blocks = blocks_with(base_, is_vector);
    const double was = share_in(base_, vector_blocks);
    const double is = share_in(head_, blocks_with(head_, is_vector));
    // Vectors that still take as long as they did have not been lost.
    if (was < 0.5 || is * head_.time > was * base_.time / 2) return;
    const Spot& lost = *std::ranges::max_element(base_.spots, {}, [&](const Spot& spot) {
      return is_vector(spot) ? spot.time + spot.block_share : 0;
    });
    // All lines of the loop now take longer. The one to blame has added most to each turn.
    const auto added = line_with_most_gain([&](const Spot& spot) {
      const bool of_head = &spot >= head_.spots.data() && &spot <= &head_.spots.back();
      if (spot.stack.empty() && !function_.steps.empty()) return 0.0;  // The harness's own loop.
      return spot.block_share / (of_head ? head_ : base_).time;
    });
    add(NoteCode::lost_vectorisation, name((function_.is_edited ? function_ : added.value()).steps),
        of_variant() ? "lacks its reference's" : "lost its",
        lost.instruction.repeats ? "vector or string" : "vector", lost.instruction.text,
        time_change(gain_));
  }

  /// An edited function comes first, whatever else was found.
  void code_rule() {
    if (function_.is_edited) {
      const Place place = place_of(function_.steps, root_);
      std::erase_if(found_.places, [&](auto& old) { return old[0] == place[0]; });
      found_.places.insert(found_.places.begin(), place);
      found_.notes.insert(found_.notes.begin(),
                          note(NoteCode::changed_code, time_change(function_.gain),
                               place[0].spelled(), ", which the change edited"));
    } else if (found_.notes.empty() && is_same_code_) {
      same_code_rule();
    } else if (found_.notes.empty()) {
      const bool is_spread = function_.steps.empty();
      add(NoteCode::changed_code, time_change(is_spread ? gain_ : function_.gain),
          name(function_.steps), "");
    }
  }

  /// The head may be slower for falling back on code that nobody edited.
  bool removal_rule() {
    const Step* const gone = edited_away(base_, head_, edits_);
    if (gone == nullptr) return false;
    Frame start = place_of({gone}, edits_.back().root())[0];
    if (gone->first_line != 0) start.line = gone->first_line;
    add(NoteCode::edited_away, start.spelled());
    return true;
  }

  /// An edit may leave no instruction of its own, and yet change how its caller is compiled.
  void inlined_edit_rule() {
    if (edits_.root().empty()) return;
    constexpr int nearest_callers = 3;
    for (const Step* caller : function_.steps | std::views::take(nearest_callers)) {
      if (!caller->inlined_for) continue;
      for (const Frame& callee : caller->inlined_for(caller->frame)) {
        if (!edits_.touch_function(callee.file, callee.line)) continue;
        Place place = {callee, caller->frame};
        name_files_from(root_, place);
        add(NoteCode::inlined_edit, place[0].spelled(), place[1].spelled());
        return;
      }
    }
  }

  void same_code_rule() {
    const auto in_memory = [](const Spot& spot) { return spot.instruction.uses_memory; };
    const Blame line = line_with_most_gain(&Spot::time).value();
    // If the code only ran more often, its other instructions would have kept their share.
    const double was = 1 - total(base_, time_where(in_memory)) / base_.time;
    const double is = 1 - total(head_, time_where(in_memory)) / head_.time;
    const auto access = costly(in_memory);
    const double doubt = std::sqrt(was / base_.samples + is / head_.samples + 1e-12);
    if (access && was - is > std::max(3 * doubt, was * gain_ / head_.time / 2)) {
      add(NoteCode::waits_for_memory, name(access->steps), access->spot->instruction.text,
          time_change(access->gain));
    } else {
      add(NoteCode::same_code, name(line.steps),
          line.spot->instruction.text.empty() ? ""
                                              : ", most of all at " + line.spot->instruction.text,
          time_change(line.gain));
    }
  }

  const Profile& base_;
  const Profile& head_;
  Edits& edits_;
  Question question_;
  const std::filesystem::path& root_;
  double gain_;
  Blame function_;
  bool is_same_code_ = false;  ///< The hot blocks differ at most in their registers and numbers.
  bool lacks_line_ = false;
  bool is_stripped_ = false;
  Causes found_;
};

}  // namespace

Causes name_causes(const Profile& base, const Profile& head, Edits& edits, const Question& question,
                   const std::filesystem::path& root) {
  return Rules(base, head, edits, question, root).apply();
}

}  // namespace tare::causes
