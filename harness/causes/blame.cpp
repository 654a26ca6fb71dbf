#include "causes/blame.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace tare::causes {
namespace {

/// The share of the whole gain that a function must hold. Less will do for an edited one.
constexpr double least_share = 0.5;
constexpr double least_share_if_edited = 0.2;
/// An inner function is named in place of its caller if it holds so much of that one's gain.
constexpr double share_of_callers_gain = 0.7;

/// Tells lines apart in the same way on both sides. An edit moves the lines below it, so a line is
/// known by its text where that can be read, and else by its place in its function.
class LineKeys {
 public:
  using Key = std::tuple<std::string_view, std::string_view, int>;

  LineKeys(const Profile& base, const Profile& head) {
    for (const Profile* side : {&base, &head}) {
      for (const Spot& spot : side->spots) {
        for (const Step* step : spot.stack) {
          if (step->frame.text.empty() && step->frame.line != 0) unread_.insert(step->routine);
        }
      }
    }
  }

  Key of(const Step& step) const {
    if (!unread_.contains(step.routine)) return {step.routine, step.frame.text, 0};
    return {step.routine, "", step.frame.line - step.first_line};
  }

 private:
  std::set<std::string_view> unread_;
};

/// `steps` are shown for the entry if this spot is its largest so far.
void add(LineAmounts& entry, double& largest, const Spot& spot, bool of_head, double amount,
         std::span<const Step* const> steps) {
  (of_head ? entry.head : entry.base) += amount;
  entry.gain = entry.head - entry.base;
  if (of_head ? amount <= largest : !entry.steps.empty()) return;
  entry.steps.assign(steps.begin(), steps.end());
  if (of_head) std::tie(entry.spot, largest) = std::pair(&spot, amount);
}

/// A function, with the time of all that it calls.
struct Routine {
  double gain() const { return head - base; }

  double base = 0;
  double head = 0;
  std::map<LineKeys::Key, std::pair<LineAmounts, double>> lines;
  std::size_t depth = 0;       ///< The most callers that it has.
  const Step* step = nullptr;  ///< One of the head's.
  bool is_rebuilt = false;
};

std::map<std::string_view, Routine> routines_of(const Profile& base, const Profile& head,
                                                double Spot::*measure) {
  const LineKeys keys(base, head);
  std::set<std::size_t> machine_code_of_base;
  std::map<std::string_view, Routine> routines;
  for (const Profile* side : {&base, &head}) {
    const bool of_head = side == &head;
    for (const Spot& spot : side->spots) {
      const Stack steps = spot.to_blame();
      const double time = spot.*measure;
      std::set<const Routine*> seen;
      for (auto step = steps.begin(); step != steps.end(); ++step) {
        Routine& routine = routines[(*step)->routine];
        if (!seen.insert(&routine).second) continue;
        (of_head ? routine.head : routine.base) += time;
        auto& [line, largest] = routine.lines[keys.of(**step)];
        add(line, largest, spot, of_head, time, {step, steps.end()});
        if (!of_head) machine_code_of_base.insert((*step)->machine_code);
        if (!of_head) continue;
        routine.depth = std::max<std::size_t>(routine.depth, steps.end() - step);
        routine.is_rebuilt |= !machine_code_of_base.contains((*step)->machine_code);
        routine.step = *step;
      }
    }
  }
  std::erase_if(routines, [](const auto& entry) { return entry.second.step == nullptr; });
  return routines;
}

/// The variance of a part's time, from the chance of which samples fell into it.
double variance_of(double part, const Profile& side) {
  return std::max(0.0, part * (side.time - part)) / std::max(side.samples, 1.0);
}

bool is_edited(const Frame& line, Edits& edits) {
  return !line.text.empty() && edits.touch(line.file, line.line, line.line);
}

bool is_edited(const Routine& routine, Edits& edits) {
  const Step& step = *routine.step;
  const auto has_edit = [&](const auto& entry) {
    const LineAmounts& line = entry.second.first;
    return line.spot != nullptr && is_edited(line.steps[0]->frame, edits);
  };
  return std::ranges::any_of(routine.lines, has_edit) ||
         (!step.frame.text.empty() && edits.touch_function(step.frame.file, step.first_line));
}

/// The line that gained most. An edited one needs only a part of that.
Blame blame_line_of(const Routine& routine, Edits& edits) {
  Blame best;
  double best_score = -INFINITY;
  for (const auto& [key, entry] : routine.lines) {
    const LineAmounts& line = entry.first;
    if (line.spot == nullptr) continue;
    const double score = line.gain * (is_edited(line.steps[0]->frame, edits) ? 10 : 1);
    if (score > best_score) std::tie(best_score, best) = std::pair(score, Blame(line));
  }
  best.gain = routine.gain();
  best.is_edited = is_edited(routine, edits);
  return best;
}

}  // namespace

double total(const Profile& profile, const Amount& amount) {
  double sum = 0;
  for (const Spot& spot : profile.spots) sum += amount(spot);
  return sum;
}

std::vector<LineAmounts> lines_by_gain(const Profile& base, const Profile& head,
                                       const Amount& amount) {
  const LineKeys keys(base, head);
  std::map<LineKeys::Key, std::pair<LineAmounts, double>> by_key;
  for (const Profile* side : {&base, &head}) {
    for (const Spot& spot : side->spots) {
      const double own = amount(spot);
      if (own == 0) continue;
      const Stack steps = spot.to_blame();
      auto& [line, largest] = by_key[steps.empty() ? LineKeys::Key() : keys.of(*steps[0])];
      add(line, largest, spot, side == &head, own, steps);
    }
  }
  std::vector<LineAmounts> lines;
  lines.reserve(by_key.size());
  for (const auto& [key, entry] : by_key) lines.push_back(entry.first);
  std::ranges::stable_sort(lines, std::greater(), &Blame::gain);
  return lines;
}

Blame blame_function(const Profile& base, const Profile& head, Edits& edits) {
  const auto by_cost = routines_of(base, head, &Spot::cost);
  // By these, an edit is found whose cost shows at a slow instruction that waits for its result.
  const auto evened =
      edits.root().empty() ? decltype(by_cost)() : routines_of(base, head, &Spot::block_share);
  const auto edited = [&](const Routine& each) { return is_edited(each, edits); };
  const auto any = [](const Routine&) { return true; };
  using Preference = std::tuple<decltype(&evened), double, std::function<bool(const Routine&)>>;
  for (const auto& [routines, share, is_preferred] :
       {Preference(&by_cost, least_share_if_edited, edited),
        Preference(&evened, least_share_if_edited, edited),
        Preference(&by_cost, least_share, &Routine::is_rebuilt),
        Preference(&by_cost, least_share, any), Preference(&by_cost, 0, any)}) {
    std::vector<const Routine*> found;
    for (const auto& [name, each] : *routines) {
      const double doubt = std::sqrt(variance_of(each.base, base) + variance_of(each.head, head));
      if (each.gain() - 2 * doubt >= share * (head.time - base.time) && is_preferred(each))
        found.push_back(&each);
    }
    if (found.empty()) continue;
    // A function that the base lacks has all of its time as a gain, which may be more than the
    // whole.
    const double most =
        std::min(head.time - base.time, std::ranges::max(found, {}, &Routine::gain)->gain());
    std::erase_if(found, [&](auto* each) { return each->gain() < share_of_callers_gain * most; });
    return blame_line_of(*std::ranges::max(found, {}, &Routine::depth), edits);
  }
  return {};
}

const Step* edited_away(const Profile& base, const Profile& head, Edits& edits) {
  if (edits.root().empty()) return nullptr;
  const Routine* innermost = nullptr;
  // NOLINTNEXTLINE(readability-suspicious-call-argument): this looks from the head to the base.
  const auto routines = routines_of(head, base, &Spot::block_share);
  for (const auto& [name, each] : routines) {
    if (each.base == 0 && each.head > least_share * base.time && is_edited(each, edits.back()) &&
        (innermost == nullptr || each.depth > innermost->depth))
      innermost = &each;
  }
  return innermost == nullptr ? nullptr : innermost->step;
}

}  // namespace tare::causes
