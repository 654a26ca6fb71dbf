// Plans a fill or an assignment as the fewest, longest loops. The host and the device share it.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <utility>

#include "tare/core/view.hpp"

namespace tare::core::detail {

/// One loop: its trip count, and the bytes by which it advances the target and the source.
struct Loop {
  Index count = 1;
  Index to = 0;
  Index from = 0;
};

/// `loops[0]` is the innermost. Those from `depth` on run once. The target only moves forwards.
template <std::size_t Rank>
struct LoopNest {
  static constexpr std::size_t capacity = Rank == 0 ? 1 : Rank;

  std::byte* to = nullptr;
  const std::byte* from = nullptr;
  Index element_size = 0;
  std::size_t depth = 0;
  Loop loops[capacity];

  bool target_is_one_block() const { return depth == 1 && loops[0].to == element_size; }
  bool rows_are_blocks() const {
    return loops[0].to == element_size && loops[0].from == element_size;
  }

  Index size() const {
    Index total = 1;
    for (const Loop& loop : loops) total *= loop.count;
    return total;
  }

  /// The length of the source if the target is one block that only repeats it, or else 0.
  Index repeated_bytes() const {
    if (target_is_one_block() && loops[0].from == 0) return element_size;
    if constexpr (Rank >= 2) {
      const Index row = loops[0].count * element_size;
      if (depth == 2 && rows_are_blocks() && loops[1].to == row && loops[1].from == 0) return row;
    }
    return 0;
  }
};

/// Orders the loops by the target's strides and merges neighbours. `target` is not empty.
template <class Target, std::size_t Rank>
__attribute__((always_inline)) inline LoopNest<Rank> plan(const Target& target,
                                                          const std::byte* from,
                                                          const Strides<Rank>& strides) {
  constexpr auto size = static_cast<Index>(sizeof(typename Target::value_type));
  LoopNest<Rank> nest;  // Braces would clear it with a string instruction, which doubles the time.
  nest.to = first_byte(target);
  nest.from = from;
  nest.element_size = size;

  Loop loops[nest.capacity];
  bool ordered = true;
  Index widest = 0;
  for (std::size_t k = 0; k != Rank; ++k) {
    const std::size_t r = Target::mapping_type::dimension(Rank - 1 - k);
    Loop loop{target.extent(r), target.stride(r) * size, strides[r] * size};
    if (loop.to < 0) {
      nest.to += (loop.count - 1) * loop.to;
      nest.from += (loop.count - 1) * loop.from;
      loop = {loop.count, -loop.to, -loop.from};
    }
    ordered = ordered && loop.to >= widest;
    widest = loop.to;
    loops[k] = loop;
  }
  if (std::is_same_v<typename Target::layout_type, LayoutStride> && !ordered) {
    for (std::size_t k = 1; k != nest.capacity; ++k) {
      for (std::size_t j = k; j != 0 && loops[j].to < loops[j - 1].to; --j)
        std::swap(loops[j], loops[j - 1]);
    }
  }

  Loop open{1, size, 0};
  for (const Loop& loop : loops) {
    if (loop.count == 1) continue;
    if (loop.to == open.count * open.to && loop.from == open.count * open.from) {
      open.count *= loop.count;
      continue;
    }
    if (open.count != 1) nest.loops[nest.depth++] = open;
    open = loop;
  }
  nest.loops[nest.depth++] = open;
  return nest;
}

template <class Target>
auto plan_fill(const Target& target) {
  return plan(target, nullptr, Strides<Target::rank()>{});
}

template <std::size_t Rank>
std::string describe(const Extents<Rank>& extents) {
  std::string text = "(";
  for (std::size_t r = 0; r != Rank; ++r) {
    text.append(r == 0 ? "" : ", ").append(std::to_string(extents[r]));
  }
  return text + ")";
}

template <std::size_t From, std::size_t To>
[[noreturn]] void refuse_shapes(const char* verb, Extents<From> from, Extents<To> to) {
  throw ShapeError(std::string("cannot ") + verb + " " + describe(from) + " to " + describe(to));
}

template <class Source, class Target>
void require_equal_extents(const Source& source, const Target& target) {
  if (source.extents() != target.extents())
    refuse_shapes("copy", source.extents(), target.extents());
}

/// The source's strides along the target's dimensions, by NumPy's rules: the last dimensions are
/// paired, and one that is absent or of extent 1 repeats.
template <class Source, std::size_t Rank>
__attribute__((always_inline)) inline Strides<Rank> broadcast_strides(
    const Source& source, const Extents<Rank>& extents) {
  Strides<Rank> strides;
  for (std::size_t r = 0; r != Source::rank(); ++r) {
    if (source.extent(r) == 1) continue;
    const std::size_t from_end = Source::rank() - r;
    if (from_end > Rank || source.extent(r) != extents[Rank - from_end]) {
      refuse_shapes("broadcast", source.extents(), extents);
    }
    strides[Rank - from_end] = source.stride(r);
  }
  return strides;
}

enum class Overlap { none, same_elements, partial };

/// Compares address ranges, so interleaved views count as overlapping. Refuses a target whose own
/// elements may overlap, since the result would depend on the order of the stores.
template <std::size_t Rank>
__attribute__((always_inline)) inline Overlap overlap(const LoopNest<Rank>& nest) {
  Index to_span = nest.element_size;
  Index from_low = 0;
  Index from_high = nest.element_size;
  bool same = nest.to == nest.from;
  for (const Loop& loop : nest.loops) {
    if (loop.count == 1) continue;
    require(loop.to >= to_span, "the target's strides make its elements overlap");
    to_span += (loop.count - 1) * loop.to;
    (loop.from < 0 ? from_low : from_high) += (loop.count - 1) * loop.from;
    same = same && loop.to == loop.from;
  }
  if (same) return Overlap::same_elements;
  const auto from = static_cast<Index>(reinterpret_cast<std::uintptr_t>(nest.from) -
                                       reinterpret_cast<std::uintptr_t>(nest.to));
  return from + from_high <= 0 || from + from_low >= to_span ? Overlap::none : Overlap::partial;
}

/// Whether memset can write this value. Bytes decide: -0.0 equals zero and is not all zeros.
inline bool is_one_byte_repeated(const std::byte* value, std::size_t size) {
  const std::uint32_t repeated = std::to_integer<std::uint32_t>(value[0]) * 0x01010101U;
  std::size_t k = 0;
  for (std::uint32_t word = 0; k + sizeof word <= size; k += sizeof word) {
    std::memcpy(&word, value + k, sizeof word);
    if (word != repeated) return false;
  }
  for (; k != size; ++k) {
    if (value[k] != value[0]) return false;
  }
  return true;
}

template <class Target>
concept Writable = !std::is_const_v<typename Target::element_type> &&
                   std::is_trivially_copyable_v<typename Target::value_type>;

template <class Source, class Target>
concept AssignableTo =
    Writable<Target> && std::same_as<typename Source::value_type, typename Target::value_type>;

}  // namespace tare::core::detail
