// The suite library's allocator in a static program. It must work, and say truly whether it counts.
#include <cstdlib>

#include "suite/allocations.hpp"
#include "tare/suite/barrier.hpp"
#include "tare/suite/stopwatch.hpp"

int main() {
  using namespace tare::suite;
  struct alignas(256) Wide {};
  count_this_thread_apart();
  std::free(opaque(std::realloc(opaque(std::calloc(2, 8)), 64)));
  delete opaque(new Wide);
  const AllocationCount before = host_allocations();
  std::free(opaque(std::malloc(8)));
  return (host_allocations().calls > before.calls) == sees_every_allocation() ? 0 : 1;
}
