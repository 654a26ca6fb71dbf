#include <gtest/gtest.h>

#include <tare/core.hpp>

#include "tests/core/naive.hpp"

namespace tare::core::testing {
namespace {

template <class Layout, class... Specs>
using LayoutOf =
    typename decltype(slice(View<int, sizeof...(Specs), Layout>(), Specs{}...))::layout_type;

static_assert(std::is_trivially_copyable_v<View<float, 8, LayoutStride>>);
static_assert(sizeof(View<float, 3>) == 4 * sizeof(Index));
static_assert(std::is_convertible_v<View<int, 2>, View<const int, 2, LayoutStride>>);
static_assert(!std::is_convertible_v<View<const int, 2>, View<int, 2>>);
static_assert(!std::is_convertible_v<View<int, 2, LayoutStride>, View<int, 2>>);
static_assert(std::is_same_v<LayoutOf<LayoutRight, int, Range, FullExtent>, LayoutRight>);
static_assert(std::is_same_v<LayoutOf<LayoutLeft, FullExtent, Range, int>, LayoutLeft>);
static_assert(std::is_same_v<LayoutOf<LayoutRight, FullExtent, Range>, LayoutStride>);
static_assert(std::is_same_v<LayoutOf<LayoutRight, FullExtent, int>, LayoutStride>);
static_assert(std::is_same_v<LayoutOf<LayoutRight, int, Step>, LayoutStride>);
static_assert([] {
  int data[6] = {0, 1, 2, 3, 4, 5};
  return slice(wrap(data, Extents{2, 3}), full_extent, 2)(1);
}() == 5);

/// Draws a specifier, and lists the indices that it stands for.
template <class Spec>
Spec draw(Dice& dice, Index extent, std::vector<Index>& chosen) {
  Step step{0, extent, 1};
  if constexpr (!std::is_same_v<Spec, FullExtent>) {
    step.first = dice.between(0, std::is_same_v<Spec, Index> ? extent - 1 : extent);
    step.last = std::is_same_v<Spec, Index> ? step.first + 1 : dice.between(step.first, extent);
  }
  if constexpr (std::is_same_v<Spec, Step>) {
    step.step = dice.between(1, 3);
    if (dice.between(0, 1) == 0) step = {step.last - 1, step.first - 1, -step.step};
  }
  for (Index i = step.first; step.step > 0 ? i < step.last : i > step.last; i += step.step) {
    chosen.push_back(i);
  }
  if constexpr (std::is_same_v<Spec, Index>) return step.first;
  if constexpr (std::is_same_v<Spec, Range>) return {step.first, step.last};
  if constexpr (std::is_same_v<Spec, Step>) return step;
  return {};
}

template <std::size_t Rank>
Placement<Rank> packed(const Extents<Rank>& extents, bool column_major) {
  Placement<Rank> result{extents, {}};
  for (std::size_t k = 0; k != Rank; ++k) {
    const std::size_t r = column_major ? k : Rank - 1 - k;
    result.strides[r] = result.span;
    result.span *= extents[r];
  }
  return result;
}

template <class... Specs, class Whole, std::size_t Rank>
void check_slice(Dice& dice, const Whole& whole, const Placement<Rank>& placement,
                 const int* data) {
  std::array<std::vector<Index>, Rank> chosen;
  std::size_t next = 0;
  const auto one = [&]<class Spec>(Spec) {
    const std::size_t r = next++;
    return draw<Spec>(dice, whole.extent(r), chosen[r]);
  };
  const auto sliced = std::apply([&](auto... specs) { return slice(whole, specs...); },
                                 std::tuple<Specs...>{one(Specs{})...});
  constexpr std::array<bool, Rank> dropped = {std::is_same_v<Specs, Index>...};
  for (std::size_t r = 0, kept = 0; r != Rank; ++r) {
    if (dropped[r]) continue;
    ASSERT_EQ(sliced.extent(kept++), std::ssize(chosen[r]));
  }
  for (const auto& at : all_indices(sliced.extents())) {
    Indices<Rank> original;
    for (std::size_t r = 0, kept = 0; r != Rank; ++r) {
      original[r] = chosen[r][dropped[r] ? 0 : at[kept++]];
    }
    ASSERT_EQ(&sliced[at], data + placement.offset(original));
  }
}

template <class... Specs>
void check_slices() {
  for (unsigned seed = 0; seed != 100; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const auto extents = dice.extents<sizeof...(Specs)>(1, sizeof...(Specs) > 4 ? 3 : 7);
    const auto anywhere = place(dice, extents);
    std::vector<int> buffer(anywhere.span);
    int* data = buffer.data();
    check_slice<Specs...>(dice, wrap(data, extents), packed(extents, false), data);
    check_slice<Specs...>(dice, wrap<LayoutLeft>(data, extents), packed(extents, true), data);
    check_slice<Specs...>(dice, anywhere.view(data), anywhere, data);
  }
}

TEST(Slice, MatchesNaiveIndexArithmeticAtEveryRankAndLayout) {
  using All = FullExtent;
  check_slices<Step>();
  check_slices<Index, Index>();
  check_slices<All, Range>();
  check_slices<Index, Range, All>();
  check_slices<All, All, Range, Index>();
  check_slices<Step, Index, All, Range, Step>();
  check_slices<Index, Index, Index, Index, Index, All>();
  check_slices<Range, All, Index, Step, All, Index, All>();
  check_slices<All, Step, Index, All, Range, All, Index, Step>();
}

TEST(Slice, OfAnEmptyArrayIsEmpty) {
  Array<int, 2> none({0, 5});
  EXPECT_TRUE(slice(none.view(), full_extent, 3).empty());
  EXPECT_THROW(slice(none.view(), full_extent, Step{0, 5, 0}), ShapeError);
}

TEST(Reshape, KeepsMemoryOrder) {
  for (unsigned seed = 0; seed != 100; ++seed) {
    Dice dice(seed);
    const auto four = dice.extents<4>(0, 5);
    const Extents two{four[0] * four[2], four[1] * four[3]};
    std::vector<int> buffer(four.product());
    const auto right = reshape(wrap(buffer.data(), two), four);
    const auto left = reshape(wrap<LayoutLeft>(buffer.data(), two), four);
    for (const auto& at : all_indices(four)) {
      ASSERT_EQ(&right[at], &buffer[packed(four, false).offset(at)]);
      ASSERT_EQ(&left[at], &buffer[packed(four, true).offset(at)]);
    }
  }
}

TEST(Reshape, TakesAStridedViewExactlyWhenItsElementsAreConsecutive) {
  int refused = 0;
  for (unsigned seed = 0; seed != 300; ++seed) {
    Dice dice(seed);
    const auto placement = place(dice, dice.extents<3>(1, 3));
    std::vector<int> buffer(placement.span);
    Index expected = placement.origin;
    bool consecutive = true;
    for (const auto& at : all_indices(placement.extents)) {
      consecutive = consecutive && placement.offset(at) == expected++;
    }
    const auto flatten = [&] {
      return reshape(placement.view(buffer.data()), Extents{placement.extents.product()});
    };
    if (consecutive) {
      ASSERT_EQ(flatten().data_handle(), &buffer[placement.origin]);
    } else {
      ASSERT_THROW(flatten(), ShapeError);
      ++refused;
    }
  }
  EXPECT_GT(refused, 50);
  EXPECT_LT(refused, 250);
  EXPECT_THROW(reshape(Array<int, 1>({6}).view(), Extents{4, 2}), ShapeError);
  EXPECT_THROW(reshape(Array<int, 1>({6}).view(), Extents{-2, -3}), ShapeError);
}

template <class T, std::size_t N>
void check_reinterpret() {
  constexpr Index width = N;
  for (unsigned seed = 0; seed != 50; ++seed) {
    Dice dice(seed);
    const Index rows = dice.between(1, 5);
    const Index columns = dice.between(1, 5);
    Array<T, 2> scalars({rows, (columns + 1) * width});
    std::iota(scalars.data(), scalars.data() + scalars.size(), T{1});
    const auto part = slice(scalars.view(), full_extent, Range{1, 1 + columns * width});
    const auto vectors = reinterpret<Vec<T, N>>(part);
    const auto back = reinterpret<T>(vectors);
    const auto left = reinterpret<Vec<T, N>>(
        wrap<LayoutLeft>(std::as_const(scalars).data(), Extents{(columns + 1) * width, rows}));
    ASSERT_EQ(vectors.extents(), (Extents{rows, columns}));
    for (const auto& at : all_indices(Extents{rows, columns, width})) {
      T& scalar = scalars(at[0], 1 + at[1] * width + at[2]);
      ASSERT_EQ(T(vectors(at[0], at[1])[at[2]]), scalar);
      ASSERT_EQ(left(at[1], at[0])[at[2]], scalars(at[0], at[1] * width + at[2]));
      back(at[0], at[1] * width + at[2]) = T(100);
      ASSERT_EQ(scalar, T(100));
    }
  }
}

TEST(Reinterpret, MatchesNaiveIndexArithmeticBothWays) {
  check_reinterpret<float, 3>();
  check_reinterpret<double, 2>();
  check_reinterpret<short, 4>();
}

TEST(Reinterpret, AVectorTakesAnElementThatOverlapsIt) {
  const auto check = []<class T, std::size_t N>(Vec<T, N>) {
    for (Index shift = 0; shift <= 2 * Index{N}; ++shift) {
      Array<Vec<T, N>, 1> vectors({3});
      const auto scalars = reinterpret<T>(vectors.view());
      for (Index k = 0; k != scalars.size(); ++k) scalars(k) = static_cast<T>(k);
      vectors(1) = reinterpret<Vec<T, N>>(slice(scalars, Range{shift, shift + Index{N}}))(0);
      for (std::size_t k = 0; k != N; ++k) ASSERT_EQ(vectors(1)[k], static_cast<T>(shift + k));
    }
  };
  check(Vec<char, 7>{});
  check(Vec<float, 3>{});
  check(Vec<double, 3>{});
  check(Vec<double, 9>{});
  static_assert(std::is_trivial_v<Vec<float, 3>> && std::is_aggregate_v<Vec<float, 3>>);
}

TEST(Reinterpret, ElementsBehaveLikeReferences) {
  using Triple = Vec<float, 3>;
  Array<Triple, 1> triples({2});
  const auto view = reinterpret<Triple>(reinterpret<float>(triples.view()));
  view(0) = {1, 2, 3};
  view(1) = view(0);
  view(1) += view(0) * 2.0F;
  view(1)[2] -= 1;
  EXPECT_EQ(triples(1), (Triple{3, 6, 8}));
}

TEST(Reinterpret, RefusesWhatDoesNotFit) {
  Array<float, 2> array({4, 7});
  using Triple = Vec<float, 3>;
  EXPECT_THROW(reinterpret<Triple>(array.view()), ShapeError);
  EXPECT_THROW(reinterpret<Triple>(slice(array.view(), 0, Step{0, 6, 2})), ShapeError);
  EXPECT_THROW(reinterpret<Triple>(slice(array.view(), full_extent, Range{0, 6})), ShapeError);
  EXPECT_THROW(reinterpret<double>(slice(array.view(), 0, Range{1, 7})), ShapeError);
}

TEST(BoundsDeathTest, AreCheckedInDebugBuilds) {
  Array<int, 2> array({2, 3});
  EXPECT_DEATH(array(0, 3), "index out of bounds");
  EXPECT_DEATH(array(-1, 0), "index out of bounds");
  EXPECT_DEATH(slice(array.view(), 2, full_extent), "slice index out of bounds");
  EXPECT_DEATH(slice(array.view(), 0, Range{1, 4}), "slice range out of bounds");
  EXPECT_DEATH(slice(array.view(), 0, Step{3, -1, -1}), "slice range out of bounds");
}

}  // namespace
}  // namespace tare::core::testing
