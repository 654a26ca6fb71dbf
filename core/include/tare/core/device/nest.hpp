// How a CUDA thread turns its number into a place in a strided view. A GPU has no instruction that
// divides, so the host prepares each division as a multiplication.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "tare/core/loop_nest.hpp"

namespace tare::core::device::detail {

using core::detail::Loop;
using core::detail::LoopNest;

/// Divides numbers below 2^31 by one that is also below that, by Granlund and Montgomery's method.
class Divisor {
 public:
  struct Division {
    unsigned quotient;
    unsigned remainder;
  };

  Divisor() = default;
  explicit Divisor(Index value)
      : value_(static_cast<unsigned>(value)),
        shift_(static_cast<unsigned>(std::bit_width(value_ - 1))),
        multiplier_(
            static_cast<unsigned>((((std::uint64_t{1} << shift_) - value_) << 32) / value_ + 1)) {}

  TARE_INLINE unsigned value() const { return value_; }
  TARE_INLINE Division divide(unsigned number) const {
    const auto high = static_cast<unsigned>(std::uint64_t{number} * multiplier_ >> 32);
    const unsigned quotient = (high + number) >> shift_;
    return {quotient, number - quotient * value_};
  }

 private:
  unsigned value_ = 1;
  unsigned shift_ = 0;
  unsigned multiplier_ = 1;
};

/// Loops, innermost first, whose steps are numbered consecutively.
class Nest {
 public:
  void add(const Loop& loop) { levels_[depth_++] = {Divisor(loop.count), loop.to, loop.from}; }

  /// Adds the loops of `nest` from the one numbered `first` outwards.
  template <std::size_t Rank>
  void add(const LoopNest<Rank>& nest, std::size_t first) {
    // GCC 16 cannot tell that the depth is within the capacity, and would warn.
    const std::size_t depth = std::min(nest.depth, LoopNest<Rank>::capacity);
    for (std::size_t k = first; k < depth; ++k) add(nest.loops[k]);
  }

  TARE_INLINE Loop offsets(unsigned step) const {
    Loop sum{0, 0, 0};
    // Unrolled, so that each level is an operand and needs no load.
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (unsigned k = 0; k != capacity; ++k) {
      if (k == depth_) break;
      const auto [outer, i] = levels_[k].count.divide(step);
      sum.to += i * levels_[k].to;
      sum.from += i * levels_[k].from;
      step = outer;
    }
    return sum;
  }

 private:
  struct Level {
    Divisor count;
    Index to;
    Index from;
  };
  static constexpr unsigned capacity = max_rank + 1;

  Level levels_[capacity]{};
  unsigned depth_ = 0;
};

/// The most bytes for one launch over a nest, so that its steps can be numbered in 31 bits.
inline constexpr Index longest_part = Index{3} << 29;

/// Calls `work` for parts of the nest that together cover it, each of at most `longest` bytes or of
/// one element.
template <std::size_t Rank, class Work>
void for_each_part(LoopNest<Rank> nest, Index longest, const Work& work) {
  if (nest.size() == 1 || nest.size() * nest.element_size <= longest) return work(nest);
  Loop* outer = nest.loops + LoopNest<Rank>::capacity - 1;
  while (outer->count == 1) --outer;
  const Index count = outer->count;
  outer->count = count / 2;
  for_each_part(nest, longest, work);
  nest.to += outer->count * outer->to;
  nest.from += outer->count * outer->from;
  outer->count = count - outer->count;
  for_each_part(nest, longest, work);
}

}  // namespace tare::core::device::detail
