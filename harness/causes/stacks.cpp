#include "causes/stacks.hpp"

#include <algorithm>

namespace tare::causes {
namespace {

bool is_of_harness(const Step* step) { return step->owner == Owner::harness; }

}  // namespace

bool marks_timed_part(const Step* step) {
  const std::string& name = step->frame.function;
  const std::string& file = step->frame.file;
  // Where it is inlined, a function's name lacks its class.
  const bool is_chronometer =
      name == "measure" && (file.ends_with("chronometer.hpp") || file.ends_with("catch.hpp"));
  const bool is_bench = name.ends_with("Bench::run") || name.ends_with("Bench::runImpl") ||
                        (name.starts_with("run") && file.ends_with("nanobench.h"));
  return is_of_harness(step) &&
         (is_chronometer || is_bench || name.ends_with("Chronometer::measure") ||
          name.ends_with("timed_loop"));
}

Stack whole_stack(Site site, std::span<const Site> callers) {
  Stack stack;
  const auto add = [&](Site each) {
    for (const Step& step : each.file->steps_at(each.address)) stack.push_back(&step);
  };
  add(site);
  for (const Site& caller : callers) {
    const Instruction* const call = caller.instruction();
    const Step* const import = call != nullptr ? caller.file->import_of(*call) : nullptr;
    // The C library's own name for memcpy says less than that, and is often stripped.
    if (import != nullptr && (stack.back()->owner == Owner::system || stack.back()->is_unnamed)) {
      // It may have ended by jumping to the allocator, which then stays.
      if (!is_allocator(stack.back()->frame.function)) stack.pop_back();
      stack.push_back(import);
    } else if (import == nullptr && call != nullptr && call->target != 0) {
      // A function that ends by jumping to another leaves no frame.
      const Site called{caller.file, call->target};
      const std::string& name = called.function().name;
      if (!name.empty() && name != stack.back()->frame.function &&
          called.function().extent.start != site.function().extent.start)
        stack.push_back(&called.file->steps_at(called.address).back());
    }
    add(site = caller);
  }
  return stack;
}

Stack trimmed(Stack stack) {
  const auto is_blamable = [](const Step* step) { return step->owner <= Owner::shipped_case; };
  const auto is_system = [](const Step* step) { return step->owner == Owner::system; };
  // The framework may have been called from the user's main, and may call the user's test.
  auto root = std::ranges::find_if(stack, marks_timed_part);
  if (root == stack.end()) {
    root = std::find_if(std::ranges::find_if(stack, is_blamable), stack.end(), is_of_harness);
  }
  stack.erase(root, stack.end());
  // The loader's entry lies in the executable, and calls the C library, which calls main.
  if (stack.size() > 1 && stack.back()->frame.function == "_start") stack.pop_back();
  while (stack.size() > 1 && !is_blamable(stack.back()) &&
         (std::ranges::any_of(stack, is_blamable) || is_system(stack[stack.size() - 2])))
    stack.pop_back();

  const auto allocates = [](const Step* step) { return is_allocator(step->frame.function); };
  const auto allocator = std::find_if(stack.rbegin(), stack.rend(), allocates);
  const bool is_in_allocator = allocator != stack.rend();
  if (is_in_allocator) stack.erase(stack.begin(), std::prev(allocator.base()));
  const auto first = stack.begin() + (is_in_allocator ? 1 : 0);
  const auto own = std::find_if_not(first, stack.end(), is_system);
  if (own != first) stack.erase(first, std::prev(own));
  return stack;
}

}  // namespace tare::causes
