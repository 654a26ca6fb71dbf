#include "causes/views.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "causes/blame.hpp"

namespace tare::causes {
namespace {

/// Of the slower side's time.
constexpr double narrowest_box = 0.004;
constexpr double least_change = 0.01;

/// Stands for a stack in which nothing has a name but the harness's loop.
constexpr const char* unnamed_root = "the timed code";

std::vector<TimeShare> largest_first(std::vector<TimeShare> shares, double whole) {
  const auto size = [](const TimeShare& share) { return std::abs(share.head - share.base); };
  std::erase_if(shares, [&](auto& share) { return size(share) < least_change * whole; });
  std::ranges::stable_sort(shares, std::greater(), size);
  return shares;
}

struct Node {
  double base = 0;
  double head = 0;
  std::map<std::string, Node> callees;
};

void add_boxes(const Node& caller, int depth, double narrowest, std::vector<FlameBox>& boxes) {
  for (const auto& [function, node] : caller.callees) {
    if (std::max(node.base, node.head) < narrowest) continue;
    boxes.push_back({function, depth, rounded(node.base, 4), rounded(node.head, 4)});
    if (depth + 1 != deepest_flame) add_boxes(node, depth + 1, narrowest, boxes);
  }
}

/// The outermost first.
std::vector<std::string> functions_of(const Spot& spot) {
  std::vector<std::string> names;
  for (const Step* step : std::views::reverse(spot.stack)) names.push_back(step->frame.function);
  if (names.empty()) names.emplace_back(unnamed_root);
  return names;
}

}  // namespace

std::vector<TimeShare> time_by_line(const Profile& base, const Profile& head,
                                    const std::filesystem::path& root) {
  std::vector<TimeShare> shares;
  for (const LineAmounts& line : lines_by_gain(base, head, &Spot::time)) {
    const Place place = place_of(line.steps, root);
    shares.push_back(
        {place.empty() ? unnamed_root : place[0].function, line.base, line.head, place});
  }
  return largest_first(std::move(shares), std::max(base.time, head.time));
}

std::vector<TimeShare> time_by_instruction(const Profile& base, const Profile& head,
                                           const std::filesystem::path& root) {
  std::map<std::string, std::pair<TimeShare, double>> kinds;
  for (const Profile* side : {&base, &head}) {
    for (const Spot& spot : side->spots) {
      const bool is_within_call =
          !spot.stack.empty() && (spot.stack[0]->owner == Owner::system || spot.is_in_allocator());
      const std::string kind =
          is_within_call ? "call " + spot.stack[0]->frame.function : spot.instruction.text;
      if (kind.empty()) continue;
      auto& [share, largest] = kinds[kind];
      share.name = kind;
      (side == &head ? share.head : share.base) += spot.time;
      if (side == &head && spot.time > largest)
        std::tie(share.place, largest) = std::pair(place_of(spot.to_blame(), root), spot.time);
    }
  }
  std::vector<TimeShare> shares;
  shares.reserve(kinds.size());
  for (const auto& [kind, entry] : kinds) shares.push_back(entry.first);
  return largest_first(std::move(shares), std::max(base.time, head.time));
}

std::vector<FlameBox> flame_graph(const Profile& base, const Profile& head) {
  Node root;
  for (const Profile* side : {&base, &head}) {
    for (const Spot& spot : side->spots) {
      if (spot.time == 0) continue;
      Node* node = &root;
      for (const std::string& function : functions_of(spot)) {
        node = &node->callees[function];
        (side == &head ? node->head : node->base) += spot.time;
      }
    }
  }
  std::vector<FlameBox> boxes;
  add_boxes(root, 0, narrowest_box * std::max(base.time, head.time), boxes);
  return boxes;
}

std::string folded_stacks(const Profile& profile) {
  std::map<std::string, double> stacks;
  for (const Spot& spot : profile.spots) {
    std::string stack;
    for (std::string function : functions_of(spot)) {
      std::ranges::replace_if(
          function, [](char each) { return each == ';' || each == '\n'; }, ' ');
      stack += (stack.empty() ? "" : ";") + function;
    }
    if (spot.time > 0) stacks[stack] += spot.time;
  }
  std::string text;
  for (const auto& [stack, time] : stacks)
    text += fmt::format("{} {}\n", stack, std::max(1LL, std::llround(time * 1000)));
  return text;
}

}  // namespace tare::causes
