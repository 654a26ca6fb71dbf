#include <cmath>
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

TEST(Fill, EveryKindOfStoreWritesTheSameBytes) {
  using detail::StoreKind;
  Dice dice(1);
  for (const StoreKind kind :
       {StoreKind::portable, detail::choose_stores(1), StoreKind::streaming}) {
    for (Index period = 1; period <= 100; ++period) {
      for (Index shift = 0; shift != 64; ++shift) {
        const Bytes pattern = dice.bytes(period);
        const Index bytes = period * dice.between(1, 900 / period);
        Bytes buffer(shift + bytes + 1, 0xcd);
        Bytes expected = buffer;
        for (Index k = 0; k != bytes; ++k) expected[shift + k] = pattern[k % period];
        detail::repeat_pattern(reinterpret_cast<std::byte*>(&buffer[shift]), bytes,
                               reinterpret_cast<const std::byte*>(pattern.data()), period, kind);
        ASSERT_EQ(buffer, expected) << period << " at " << shift;
      }
    }
  }
}

#ifdef __x86_64__
TEST(Fill, StreamsPastWhatOneCoreCanCacheWhateverTheLibraryReports) {
  EXPECT_EQ(detail::choose_stores(33 << 20), detail::StoreKind::streaming);
  EXPECT_NE(detail::choose_stores(100'000), detail::StoreKind::streaming);
}
#endif

TEST(Fill, KeepsTheSignOfNegativeZero) {
  Array<float, 1> array({1000});
  fill(array.view(), -0.0F);
  EXPECT_TRUE(std::signbit(array(0)) && std::signbit(array(999)));
}

TEST(Fill, MatchesNaiveLoopsOnAnyStrides) { check_strided_fills<Host>(); }

TEST(Assign, BroadcastsLikeNaiveLoopsEvenWhenViewsOverlap) { check_broadcasts<Host>(); }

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
