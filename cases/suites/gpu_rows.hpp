// The core's fills, broadcasts and copies of views that have gaps between their rows. Each is held
// against one memset or memcpy of as many bytes. The checks cover the gaps and the guards.
#pragma once

#include <optional>

#include "cases/adapters/core_device.hpp"
#include "cases/families/gpu/buffer.hpp"
#include "cases/families/reset_job.hpp"
#include "kernels/gpu/plain_copy.hpp"

namespace tare::cases::gpu {

/// A view with as many bytes as about `elements` three-float elements have. After each dimension
/// comes a gap of one element, so that no two can be merged and few rows are aligned.
template <class T, std::size_t Rank>
struct Gapped {
  using Strides = core::Strides<Rank>;
  static constexpr Index floats = sizeof(T) / 4;

  explicit Gapped(const suite::Point& point)
      : extents(extents_for(point.number("elements") * 3 / floats, point.number("row"))) {
    suite::gpu::scramble(reinterpret_cast<float*>(row.data), row.count * floats);
    constexpr float numbers[] = {1.5F, -2.25F, 3.125F};
    std::memcpy(static_cast<void*>(&value), numbers, sizeof value);
  }

  static core::Extents<Rank> extents_for(Index elements, Index row) {
    core::Extents<Rank> shape;
    for (std::size_t r = 1; r != Rank; ++r) {
      shape[r] = r == Rank - 1 ? row : Index{4} + static_cast<Index>(r);
      elements /= shape[r];
    }
    shape[0] = std::max<Index>(elements, 1);
    return shape;
  }

  Strides strides_with_gaps(Index gap) const {
    Strides result;
    result[Rank - 1] = 1;
    for (std::size_t r = Rank - 1; r != 0; --r) result[r - 1] = result[r] * extents[r] + gap;
    return result;
  }

  auto view() const { return core::wrap(target.data, extents, strides); }
  std::size_t bytes() const { return extents.product() * sizeof(T); }
  void reset() { target.poison(); }
  suite::Output output() const { return target.digest(); }

  /// The output if the elements at `from` are assigned to the target's, with these strides.
  suite::Output after_assigning(const Strides& to, const T* from, const Strides& from_strides) {
    kernels::gpu::PlainLoops loops{{floats, 1, 1, 1, 1, 1, 1}, {1}, {1}};
    for (std::size_t r = 0; r != Rank; ++r) {
      loops.counts[Rank - r] = extents[r];
      loops.to[Rank - r] = to[r] * floats;
      loops.from[Rank - r] = from_strides[r] * floats;
    }
    reset();
    launch(kernels::gpu::plain_copy<float>, kernels::gpu::blocks_for(extents.product() * floats),
           kernels::gpu::threads, reinterpret_cast<float*>(target.data),
           reinterpret_cast<const float*>(from), loops);
    return output();
  }

  suite::Output after_filling(const Strides& to, const T& element) {
    suite::gpu::upload(one.data, &element, sizeof element);
    return after_assigning(to, one.data, {});
  }

  suite::Output after_memset(const Strides& to) {
    T element;
    std::memset(static_cast<void*>(&element), non_zero_byte, sizeof element);
    return after_filling(to, element);
  }

  core::Extents<Rank> extents;
  Strides strides = strides_with_gaps(1);
  Strides packed = strides_with_gaps(0);
  Buffer<CoreDevice, T> target{extents[0] * strides[0]};
  Buffer<CoreDevice, T> row{extents[Rank - 1]};
  Buffer<CoreDevice, T> one{1};
  T value{};
};

using Triple = core::Vec<float, 3>;

/// Declares the reference and the fill, after the family's own axes.
template <class F>
auto& with_fill(suite::Family<F>& family) {
  return family
      .reference("memset", [](F& f) { set_bytes(f.target.data, non_zero_byte, f.bytes()); })
      .answering([](F& f) { return f.after_memset(f.packed); })
      .starred("fill", [](F& f) { core::device::fill(f.view(), f.value, stream()); })
      .answering([](F& f) { return f.after_filling(f.strides, f.value); });
}

inline void declare_matrix_rows(suite::Suite& suite) {
  using F = Gapped<Triple, 2>;
  with_fill(suite::gpu::family<F>(suite, "rows/gpu")
                .axis(suite::sizes("elements", {100'000'000}))
                .axis(suite::numbers("row", {50, 100})))
      .variant("memset-2d",
               [](F& f) {
                 check(
                     cudaMemset2DAsync(f.target.data, f.strides[0] * sizeof(Triple), non_zero_byte,
                                       f.extents[1] * sizeof(Triple), f.extents[0], stream()),
                     "cudaMemset2DAsync");
               })
      .answering([](F& f) { return f.after_memset(f.strides); });
}

template <class T, std::size_t Rank>
void declare_strided(suite::Suite& suite, const char* name) {
  using F = Gapped<T, Rank>;
  with_fill(suite::gpu::family<F>(suite, name)
                .axis(suite::sizes("elements", {100'000'000}))
                .axis(suite::numbers("rank", {Rank}))
                .axis(suite::numbers("row", {16})))
      .starred("broadcast", [](F& f) { core::device::assign(f.view(), f.row.view(), stream()); })
      .answering([](F& f) {
        typename F::Strides along_rows;
        along_rows[Rank - 1] = 1;
        return f.after_assigning(f.strides, f.row.data, along_rows);
      });
}

/// The source is like the target, with wider gaps.
struct Copied : Gapped<Triple, 3> {
  explicit Copied(const suite::Point& point) : Gapped(point) {
    suite::gpu::scramble(reinterpret_cast<float*>(source.data), source.count * floats);
  }

  void copy(const Strides& to, const Strides& from) const {
    core::device::copy(core::wrap(source.data, extents, from), core::wrap(target.data, extents, to),
                       stream());
  }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): a copy also reads them.
  std::size_t bytes() const { return 2 * Gapped::bytes(); }

  Strides wider = strides_with_gaps(2);
  Buffer<CoreDevice, Triple> source{extents[0] * wider[0]};
};

inline void declare_copies(suite::Suite& suite) {
  using F = Copied;
  suite::gpu::family<F>(suite, "copy/gpu")
      .axis(suite::sizes("elements", {100'000'000}))
      .axis(suite::numbers("row", {100}))
      .reference("memcpy", [](F& f) { copy_bytes(f.target.data, f.source.data, f.bytes() / 2); })
      .answering([](F& f) { return f.after_assigning(f.packed, f.source.data, f.packed); })
      .starred("packing", [](F& f) { f.copy(f.packed, f.wider); })
      .answering([](F& f) { return f.after_assigning(f.packed, f.source.data, f.wider); })
      .starred("strided", [](F& f) { f.copy(f.strides, f.wider); })
      .answering([](F& f) { return f.after_assigning(f.strides, f.source.data, f.wider); });
}

inline void declare_rows(suite::Suite& suite) {
  declare_matrix_rows(suite);
  [&]<std::size_t... Rank>(std::index_sequence<Rank...>) {
    (declare_strided<Triple, Rank>(suite, "strided/gpu"), ...);
  }(std::index_sequence<3, 4, 5, 6>{});
  declare_strided<float, 6>(suite, "strided/gpu-floats");
  declare_copies(suite);
}

}  // namespace tare::cases::gpu
