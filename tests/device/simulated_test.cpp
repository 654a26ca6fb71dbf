// What only the simulated runtime can show: which calls were made, and single threads of a grid.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <random>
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

TEST_F(Simulated, APreparedDivisionIsExactForAll31BitNumbers) {
  std::mt19937 random(1);
  const auto of_any_width = [&] { return static_cast<unsigned>(random() >> (1 + random() % 31)); };
  for (int round = 0; round != 20'000; ++round) {
    const unsigned by = round < 31 ? 1U << round : std::max(of_any_width(), 1U);
    const unsigned multiple = std::max(of_any_width() / by, 1U) * by;
    for (const unsigned number : {0U, multiple - 1, multiple, of_any_width(), 0x7fffffffU}) {
      const auto [quotient, remainder] = detail::Divisor(by).divide(number);
      ASSERT_EQ(std::pair(quotient, remainder), std::pair(number / by, number % by)) << by;
    }
  }
}

TEST_F(Simulated, ThePartsOfANestAreShortAndCoverItOnce) {
  std::vector<float> memory(400);
  const auto view = wrap(memory.data(), Extents{3, 5, 7}, Strides<3>{100, 16, 2});
  const auto whole = core::detail::plan(view, core::detail::first_byte(view), Strides<3>{50, 9, 1});
  const auto steps_of = [](const auto& nest) {
    detail::Nest loops;
    loops.add(nest, 0);
    std::multiset<std::pair<const void*, const void*>> steps;
    for (unsigned step = 0; step != nest.size(); ++step)
      steps.emplace(nest.to + loops.offsets(step).to, nest.from + loops.offsets(step).from);
    return steps;
  };
  for (const Index longest : {1, 4, 20, 28, 100, 419, 420}) {
    decltype(steps_of(whole)) steps;
    detail::for_each_part(whole, longest, [&](const auto& part) {
      EXPECT_LE(part.size() * 4, std::max<Index>(longest, 4));
      steps.merge(steps_of(part));
    });
    EXPECT_EQ(steps, steps_of(whole)) << longest;
  }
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
