// What only the simulated runtime can show: which calls were made, and single threads of a grid.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <set>
#include <tare/core.hpp>
#include <tare/core/device.hpp>
#include <vector>

namespace tare::core::device {
namespace {

using Triple = Vec<float, 3>;
using Calls = std::pair<int, int>;

/// The memsets and the launches that `work` queues.
Calls calls_of(const std::function<void()>& work) {
  simulated::memsets = simulated::launches = 0;
  work();
  return {simulated::memsets, simulated::launches};
}

class Simulated : public ::testing::Test {
  void TearDown() override { cudaDeviceSynchronize(); }
};

TEST_F(Simulated, MemsetIsChosenByTheValuesBytes) {
  Array<float, 1> floats({100});
  Array<int, 1> integers({100});
  EXPECT_EQ(calls_of([&] { fill(floats.view(), 0.0F, nullptr); }), Calls(1, 0));
  EXPECT_EQ(calls_of([&] { fill(floats.view(), -0.0F, nullptr); }), Calls(0, 1));
  EXPECT_EQ(calls_of([&] { assign(integers.view(), -1, nullptr); }), Calls(1, 0));
}

TEST_F(Simulated, FifteenArraysTakeOneLaunch) {
  std::vector<Array<Triple, 1>> arrays(15, Array<Triple, 1>({100}));
  std::vector<View<Triple, 1>> views;
  views.reserve(arrays.size());
  for (auto& array : arrays) views.push_back(array.view());
  EXPECT_EQ(calls_of([&] { fill_many(views, {1, 2, 3}, nullptr); }), Calls(0, 1));
}

TEST_F(Simulated, ADiscardingResizeWithinCapacityQueuesNothing) {
  Array<Triple, 2> array({10, 10});
  EXPECT_EQ(calls_of([&] { array.resize(discard, {7, 3}); }), Calls(0, 0));
}

TEST_F(Simulated, EveryKernelThatTakesALaunchShapeRefusesABadOne) {
  Array<Triple, 2> array({3, 100});
  const auto rows = slice(array.view(), full_extent, Range{0, 99});
  for (const LaunchShape shape : {LaunchShape{8, 1}, {2048, 1}, {256, 0}}) {
    EXPECT_THROW(fill(array.view(), {1, 2, 3}, nullptr, shape), ShapeError);
    EXPECT_THROW(fill(rows, {1, 2, 3}, nullptr, shape), ShapeError);
  }
}

TEST_F(Simulated, EveryWarpStoresAlignedVectorsWhereverTheBlockStarts) {
  constexpr unsigned threads = 96;
  const std::byte pattern[] = {std::byte{1}, std::byte{2}, std::byte{3}};
  for (Index start = 0; start < 512; start += 7) {
    for (const unsigned thread : {15U, 31U, 32U, 50U, 95U}) {
      alignas(512) std::byte memory[4096]{};
      detail::repeat<std::uint8_t>({memory + start, 3300}, pattern, 3, thread, threads);
      const auto written = [](std::byte each) { return each != std::byte{}; };
      ASSERT_GE(std::ranges::count_if(memory, written), 32);
      for (unsigned k = 0; k != sizeof memory; ++k) {
        ASSERT_TRUE(!written(memory[k]) || k / 16 % 32 == thread % 32) << start << " " << k;
      }
    }
  }
}

TEST_F(Simulated, NoPatternTakesAWarpManyReadsForEachStore) {
  for (Index size = 1; size <= detail::longest_pattern; ++size) {
    std::set<Index> starts;
    for (Index thread = 0; thread != 32; ++thread) starts.insert(thread * 16 % size);
    const auto stores = detail::suited_to<std::uint8_t>(size).vectors_per_thread;
    ASSERT_LE(starts.size() * 16, 16 * stores) << size;
    ASSERT_GE(detail::suited_to_a_search<std::uint8_t>(size).vectors_per_thread, stores) << size;
  }
  EXPECT_EQ(detail::suited_to<std::uint32_t>(12, {256, 1}).vectors_per_thread, 1);
}

TEST_F(Simulated, OffsetsPast4GiBDoNotWrap) {
  const Index bytes = 12 * (Index{1} << 29) + 24;
  void* const reserved = mmap(nullptr, bytes + 4, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(reserved, MAP_FAILED);
  auto* const floats = static_cast<float*>(reserved) + 1;
  const Triple value{1, 2, 3};
  const auto threads = static_cast<unsigned>(detail::blocks_for(bytes, 12, {256, 8}) * 256);
  // Only the first and the last thread run, so only a few pages are touched.
  for (const unsigned thread : {0U, threads - 1}) {
    detail::repeat<std::uint32_t>({reinterpret_cast<std::byte*>(floats), bytes},
                                  reinterpret_cast<const std::byte*>(&value), 12, thread, threads);
    Index furthest = 0;
    // The first whole vector is the second of its warp's.
    const Index first = (Index{thread} + threads - 1) % threads;
    for (Index k = 3 + 4 * first; k + 4 <= bytes / 4; k += Index{4} * threads) {
      for (Index i = k; i != k + 4; ++i) ASSERT_EQ(floats[i], value[i % 3]);
      furthest = k * 4;
    }
    EXPECT_GT(furthest, Index{1} << 32);
  }
  EXPECT_EQ(floats[bytes / 4 - 1], 3);
  munmap(reserved, bytes + 4);
}

}  // namespace
}  // namespace tare::core::device
