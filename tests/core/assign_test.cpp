#include <cmath>
#include <numeric>
#include <tare/core.hpp>

#include "tests/core/assign_properties.hpp"

namespace tare::core::testing {
namespace {

struct Host {
  static constexpr Index misalignments = 64;
  static constexpr unsigned rounds = 300;

  static void with(Bytes& buffer, const auto& work) { work(buffer.data()); }
  static void fill(const auto& view, const auto& value) { core::fill(view, value); }
  static void assign(const auto& target, const auto& source) { core::assign(target, source); }
};

TEST(Fill, WritesExactlyItsElementsAtEverySizeAndMisalignment) {
  check_fill_of_every_size<Host>(std::make_index_sequence<16>{});
  check_fill_at_every_misalignment<Host, Blob<256>>();
  check_fill_at_every_misalignment<Host, Blob<257>>();
}

TEST(Fill, TakesItsValueFromInsideTheTarget) {
  const auto check = []<class T>(T) {
    Dice dice(sizeof(T));
    for (const Index count : {2, 7, 100, 3000}) {
      Array<T, 1> array({count});
      const T value = array(count / 2) = random_value<T>(dice);
      fill(array.view(), array(count / 2));
      for (Index i = 0; i != count; ++i) ASSERT_EQ(std::memcmp(&array(i), &value, sizeof(T)), 0);
    }
  };
  check(Blob<12, 4>{});
  check(Blob<20, 4>{});
  check(Blob<301>{});
}

TEST(Fill, KeepsTheSignOfNegativeZero) {
  Array<float, 1> array({1000});
  fill(array.view(), -0.0F);
  EXPECT_TRUE(std::signbit(array(0)) && std::signbit(array(999)));
}

TEST(Fill, MatchesNaiveLoopsOnAnyStrides) { check_strided_fills<Host>(); }

TEST(Assign, BroadcastsLikeNaiveLoopsEvenWhenViewsOverlap) { check_broadcasts<Host>(); }

/// The same on views whose types say that they are contiguous, which may skip the plan. The source
/// lies at every distance from the target, from wholly before it to wholly behind it.
template <class Layout, class SourceLayout, std::size_t SourceRank>
void check_contiguous_broadcasts() {
  for (unsigned seed = 0; seed != 150; ++seed) {
    Dice dice(seed);
    const Extents<3> extents = dice.extents<3>(1, seed % 8 == 0 ? 6 : 3);
    Extents<SourceRank> given;
    for (std::size_t r = 0; r != SourceRank; ++r) {
      given[r] = dice.between(0, 2) == 0 ? 1 : extents[r + 3 - SourceRank];
    }
    const Index before = given.product();
    const Index size = extents.product();
    for (const Index start : {Index{0}, Index{1}, before, dice.between(0, before + size),
                              before + size - 1, before + size}) {
      std::vector<int> buffer(2 * before + size);
      std::iota(buffer.begin(), buffer.end(), 1000);
      std::vector<int> expected = buffer;
      const auto source = wrap<SourceLayout>(std::as_const(buffer).data() + start, given);
      for (const auto& at : all_indices(extents)) {
        Indices<SourceRank> from;
        for (std::size_t r = 0; r != SourceRank; ++r) from[r] = at[r + 3 - SourceRank] % given[r];
        wrap<Layout>(expected.data() + before, extents)[at] = source[from];
      }
      assign(wrap<Layout>(buffer.data() + before, extents), source);
      ASSERT_EQ(buffer, expected) << "seed " << seed << ", source at " << start;
    }
  }
}

TEST(Assign, ContiguousViewsBroadcastLikeNaiveLoopsAtAnyOverlap) {
  check_contiguous_broadcasts<LayoutRight, LayoutRight, 3>();
  check_contiguous_broadcasts<LayoutRight, LayoutRight, 1>();
  check_contiguous_broadcasts<LayoutLeft, LayoutLeft, 3>();
  check_contiguous_broadcasts<LayoutRight, LayoutLeft, 2>();
}

TEST(Assign, MergesContiguousDimensions) {
  Array<float, 4> array({2, 3, 4, 5});
  EXPECT_EQ(detail::plan_fill(array.view()).depth, 1U);
  const auto gapped = slice(array.view(), full_extent, Range{0, 2}, full_extent, Step{4, -1, -1});
  EXPECT_EQ(detail::plan_fill(gapped).depth, 2U);
}

TEST(Assign, NamesBothShapesWhenTheyDoNotFit) {
  Array<int, 2> target({2, 3});
  try {
    assign(target.view(), Array<int, 1>({2}).view());
    FAIL();
  } catch (const ShapeError& error) {
    EXPECT_STREQ(error.what(), "cannot broadcast (2) to (2, 3)");
  }
  EXPECT_THROW(assign(target.view(), Array<int, 3>({2, 2, 3}).view()), ShapeError);
  EXPECT_THROW(copy(Array<int, 2>({1, 3}).view(), target.view()), ShapeError);
}

TEST(Assign, RefusesATargetThatOverlapsItself) {
  Array<int, 2> source({2, 2});
  int data[4] = {};
  EXPECT_THROW(assign(wrap(data, Extents{2, 2}, Strides<2>{1, 1}), source.view()), ShapeError);
  EXPECT_THROW(assign(wrap(data, Extents{2, 2}, Strides<2>{0, 1}), source.view()), ShapeError);
}

TEST(Array, ResizeKeepsElementsAtTheirIndicesAndZeroesNewOnes) {
  const auto check = []<class Layout>(Layout) {
    Dice dice(7);
    Array<int, 3, Layout> array;
    for (int round = 0; round != 400; ++round) {
      for (const auto& at : all_indices(array.extents()))
        array.view()[at] = int(dice.between(1, 99));
      const auto before = array;
      Extents<3> extents = array.extents();
      extents[dice.between(0, 2)] = dice.between(0, 5);
      const Index capacity = array.capacity();
      array.resize(extents);
      ASSERT_EQ(array.capacity(), std::max(capacity, extents.product()));
      for (const auto& at : all_indices(extents)) {
        ASSERT_EQ(array.view()[at], before.view().contains(at) ? before.view()[at] : 0);
      }
    }
  };
  check(LayoutRight{});
  check(LayoutLeft{});
}

TEST(Array, StaysInPlaceWithinCapacity) {
  Array<double, 2> array({2, 3});
  array(1, 2) = 5;
  array.reserve(100);
  const double* data = array.data();
  array.resize({30, 3});
  EXPECT_EQ(array(1, 2), 5);
  array.resize(discard, {10, 10});
  array.reserve(1);
  EXPECT_EQ(array.data(), data);
  EXPECT_EQ(array.capacity(), 100);
  array.resize(discard, {11, 10});
  EXPECT_EQ(array.capacity(), 110);
}

TEST(Array, IsAlignedAtEverySize) {
  for (Index count = 1; count != 40; ++count) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(Array<char, 1>({count}).data()) % 64, 0U);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(Array<Blob<1, 256>, 1>({count}).data()) % 256, 0U);
  }
}

TEST(Array, CopiesDeeplyAndMovesWithoutCopying) {
  Array<int, 1> first({3});
  auto second = first;
  second(0) = 1;
  EXPECT_EQ(first(0), 0);
  const int* data = second.data();
  first = std::move(second);
  EXPECT_EQ(first.data(), data);
}

TEST(Array, RefusesExtentsThatCannotBeAddressedAndKeepsItsContents) {
  Array<int, 2> array({1, 1});
  array(0, 0) = 4;
  EXPECT_THROW(array.resize({-1, 2}), ShapeError);
  EXPECT_THROW(array.resize({Index{1} << 40, Index{1} << 40}), ShapeError);
  EXPECT_THROW(array.reserve(Index{1} << 62), ShapeError);
  EXPECT_EQ(array(0, 0), 4);
}

}  // namespace
}  // namespace tare::core::testing
