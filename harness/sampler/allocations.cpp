// Takes samples of the allocations too, since one may matter that takes next to no time. They get
// rarer as the count rises, and each stands for all since the last.
#include "sampler/sampler.hpp"
#include "suite/allocator_hooks.hpp"

namespace tare::suite::hooks {
namespace {

thread_local std::uint64_t sampled_allocations = 0;
thread_local std::uint32_t stride = 1;
thread_local std::uint32_t until_sample = 1;

[[gnu::noinline]] void sample_allocation() {
  using namespace sampler;
  is_sampling = true;
  if (Sample* const sample = new_sample()) {
    sample->events[protocol::samples::allocations] = stride;
    add_stack(*sample, false);
  }
  sampled_allocations += stride;
  until_sample = stride = 1 + random_below(1 + sampled_allocations / 64);
  is_sampling = false;
}

void count(std::size_t) {
  if (sampler::is_timed() && !sampler::is_sampling && --until_sample == 0) sample_allocation();
}

bool follows_blocks() { return false; }
void* keep_track(void* block, std::size_t) { return block; }
void* lose_track(void* block) { return block; }

}  // namespace
}  // namespace tare::suite::hooks
