// Filling and assigning views on a CUDA device. The views refer to device memory. Every function
// queues its work on `stream` and returns.
#pragma once

#include <ranges>

#include "tare/core/device/dispatch.hpp"

namespace tare::core::device {

/// Sets every element to `value`, by memset if its bytes are all equal and by 16-byte stores if
/// not. Only the ends of rows, and rows of under 32 bytes, take narrower ones.
template <core::detail::Writable Target>
void fill(const Target& target, const typename Target::value_type& value, cudaStream_t stream,
          const LaunchShape& shape = {}) {
  if (target.empty()) return;
  detail::fill_nest<detail::WordOf<typename Target::value_type>>(
      core::detail::plan_fill(target), reinterpret_cast<const std::byte*>(&value), stream, shape);
}

/// Broadcasts like the host's `assign`, and handles overlap as it does.
template <class Target, core::detail::AssignableTo<Target> Source>
void assign(const Target& target, const Source& source, cudaStream_t stream) {
  using T = typename Target::value_type;
  using core::detail::Overlap;
  const auto strides = core::detail::broadcast_strides(source, target.extents());
  if (target.empty()) return;

  const auto nest = core::detail::plan(target, core::detail::first_byte(source), strides);
  const Overlap overlap = core::detail::overlap(nest);
  if (overlap == Overlap::none) {
    detail::copy_nest<detail::WordOf<T>>(nest, stream);
  } else if (overlap == Overlap::partial) {
    const detail::Scratch scratch(source.size() * static_cast<Index>(sizeof(T)), stream);
    const View<T, Source::rank(), LayoutRight, ByteAccess> staged(scratch.data(),
                                                                  {source.extents()});
    assign(staged, source, stream);
    assign(target, staged, stream);
  }
}

/// Broadcasts one value from the host.
template <core::detail::Writable Target>
void assign(const Target& target, const typename Target::value_type& value, cudaStream_t stream) {
  fill(target, value, stream);
}

/// Like `assign`, but the extents must be equal.
template <class Target, core::detail::AssignableTo<Target> Source>
  requires(Source::rank() == Target::rank())
void copy(const Source& source, const Target& target, cudaStream_t stream) {
  core::detail::require_equal_extents(source, target);
  assign(target, source, stream);
}

namespace detail {

template <class Target>
concept Contiguous =
    core::detail::Writable<Target> && !std::is_same_v<typename Target::layout_type, LayoutStride>;

template <class Target>
Block block_of(const Target& target) {
  return {core::detail::first_byte(target),
          target.size() * static_cast<Index>(sizeof(typename Target::value_type))};
}

}  // namespace detail

/// Fills a range of contiguous views, with one launch for each 32 of them.
template <std::ranges::range Targets,
          detail::Contiguous Target = std::ranges::range_value_t<Targets>>
void fill_many(const Targets& targets, const typename Target::value_type& value,
               cudaStream_t stream) {
  if constexpr (sizeof value > detail::Value::capacity) {
    for (const Target& target : targets) fill(target, value, stream);
  } else {
    detail::BatchFiller<detail::WordOf<typename Target::value_type>> filler(
        reinterpret_cast<const std::byte*>(&value), sizeof value, stream);
    for (const Target& target : targets) filler.add(detail::block_of(target));
    filler.flush();
  }
}

/// Zeroes contiguous views of any types and ranks, with one launch for each 32 of them.
template <detail::Contiguous... Targets>
void zero_many(cudaStream_t stream, const Targets&... targets) {
  const std::byte zero{};
  detail::BatchFiller<std::uint8_t> filler(&zero, 1, stream);
  (filler.add(detail::block_of(targets)), ...);
  filler.flush();
}

}  // namespace tare::core::device
