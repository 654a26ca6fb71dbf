// The GPU families that index and reinterpret views inside a kernel.
#pragma once

#include <algorithm>

#include "cases/families/gpu/buffer.hpp"
#include "kernels/gpu/transpose.hpp"
#include "kernels/gpu/triples.hpp"

namespace tare::cases::gpu {

/// About `elements` floats, in rows of 128.
template <class A, std::size_t Rank>
struct Transposed {
  explicit Transposed(const suite::Point& point) : shape(shape_for(point.number("elements"))) {
    suite::gpu::scramble(from.data, count);
    std::copy(shape.begin(), shape.end(), grid.at);
    grid.at[Rank - 1] /= kernels::gpu::per_thread;
  }

  static Shape<Rank> shape_for(Index elements) {
    Shape<Rank> shape{};
    for (std::size_t r = 1; r != Rank; ++r) {
      shape[r] = r == Rank - 1 ? 128 : r % 2 == 0 ? 2 : 5;
      elements /= shape[r];
    }
    shape[0] = std::max<Index>(elements, 1);
    return shape;
  }

  void run(auto kernel, const auto& target, const auto& source) const {
    const Index items = count / kernels::gpu::per_thread;
    launch(kernel, kernels::gpu::blocks_for(items), kernels::gpu::threads, target, source, grid,
           items);
  }

  void through_views() const {
    constexpr Layout layout = Layout::contiguous;
    Shape<Rank> mirrored = shape;
    std::reverse(mirrored.begin(), mirrored.end() - 1);
    const auto source =
        offered::wrap<A, layout>(from.data, mirrored, kernels::packed_strides<layout>(mirrored));
    if constexpr (offered::indexes<A, decltype(source), Rank>) {
      run(kernels::gpu::view_transpose<A, Rank>, to.view(), source);
    } else {
      offered::skip("at(const View&, Index...)");
    }
  }

  std::size_t bytes() const { return to.bytes() + from.bytes(); }
  void reset() { to.poison(); }
  suite::Output output() const { return to.digest(); }

  Shape<Rank> shape;
  Index count = shape[0] * kernels::packed_strides<Layout::contiguous>(shape)[0];
  Buffer<A, float> to{count};
  Buffer<A, float> from{count};
  kernels::gpu::Tuple<unsigned, Rank> grid{};
};

template <BasicAdapter A, std::size_t Rank>
void declare_view(suite::Suite& suite) {
  using F = Transposed<A, Rank>;
  suite::gpu::family<F>(suite, "view/gpu")
      .axis(suite::sizes("elements", {1'000'000, 100'000'000}))
      .axis(suite::numbers("rank", {Rank}))
      .reference("raw",
                 [](F& f) { f.run(kernels::gpu::raw_transpose<Rank>, f.to.data, f.from.data); })
      .starred("view", [](F& f) { f.through_views(); });
}

/// 3N floats as N three-vectors, by a cast of the pointer.
template <class A>
struct Wrapped {
  using Adapter = A;
  using Triple = typename A::template Triple<float>;
  using View = offered::View<A, Layout::contiguous, Triple, 1>;

  static View of(float* data, Index count) {
    return offered::wrap_contiguous<A>(reinterpret_cast<Triple*>(data), count);
  }
};

template <class A>
struct Reinterpreted {
  using Adapter = A;

  static auto of(float* data, Index count) {
    using Triple = typename A::template Triple<float>;
    return offered::reinterpret<A, Triple>(wrap_contiguous<A>(data, 3 * count));
  }
  using View = decltype(of(nullptr, 0));
};

template <class A>
struct Scaled {
  explicit Scaled(const suite::Point& point) : count(point.number("elements")) {}

  // Factors that never drive a value to infinity.
  void run(auto kernel, const auto&... target) const {
    launch(kernel, kernels::gpu::blocks_for(count), kernels::gpu::threads, target..., -1.0F, 1.0F,
           -1.0F);
  }

  template <class Access>
  void through() const {
    [[maybe_unused]] const auto view = Access::of(scalars.data, count);
    if constexpr (offered::Present<decltype(view)>) run(kernels::gpu::view_scale<Access>, view);
  }

  std::size_t bytes() const { return 2 * scalars.bytes(); }
  void reset() {
    scalars.poison();
    suite::gpu::scramble(scalars.data, scalars.count);
  }
  suite::Output output() const { return scalars.digest(); }

  Index count;
  Buffer<A, float> scalars{3 * count};
};

template <BasicAdapter A>
void declare_reinterpret(suite::Suite& suite) {
  using F = Scaled<A>;
  suite::gpu::family<F>(suite, "reinterpret/gpu")
      .axis(suite::sizes("elements", {1'000'000, 100'000'000}))
      .reference("raw",
                 [](F& f) { f.run(kernels::gpu::raw_scale<float>, f.scalars.data, f.count); })
      .starred("wrapped", [](F& f) { f.template through<Wrapped<A>>(); })
      .starred("reinterpreted", [](F& f) { f.template through<Reinterpreted<A>>(); });
}

}  // namespace tare::cases::gpu
