// The GPU families that set every element to one value: fill against broadcast against custom
// kernels.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/fill.h>

#include <deque>
#include <optional>
#include <vector>

#include "cases/families/gpu/reset_fixture.hpp"
#include "kernels/gpu/triples.hpp"

namespace tare::cases::gpu {

template <class A>
struct ResetWays : Reset<A> {
  using Triple = typename Reset<A>::Triple;

  explicit ResetWays(const suite::Point& point) : Reset<A>(point) {
    suite::gpu::upload(row.data, &this->value.triple, sizeof(Triple));
  }

  auto scalars() const { return offered::reinterpret<A, float>(this->buffer.view()); }

  /// Made by the check, so that a card too small for two arrays skips only the copy.
  const Triple* prepared() {
    if (!source) by_element(source.emplace(this->buffer.count).data);
    return source.value().data;
  }

  void by_element(Triple* data) const {
    using namespace kernels::gpu;
    const Index count = this->buffer.count;
    launch(fill_by_element<Triple>, blocks_for(count), threads, data, count, this->value.triple);
  }

  void by_scalar() const {
    using namespace kernels::gpu;
    const Index count = this->buffer.count;
    const Triple& triple = this->value.triple;
    launch(fill_by_scalar<float>, 3 * blocks_for(count / 32 + 1), threads,
           reinterpret_cast<float*>(this->buffer.data), 3 * count, triple[0], triple[1], triple[2]);
  }

  Buffer<A, float> row{3};
  std::optional<Buffer<A, Triple>> source;
};

template <BasicAdapter A>
void declare_reset(suite::Suite& suite) {
  using F = ResetWays<A>;
  suite::gpu::family<F>(suite, "reset/gpu")
      .axis(suite::sizes("elements", {10'000, 1'000'000, 100'000'000}))
      .axis(value_axis())
      .reference("memset", [](F& f) { f.memset(); })
      .answering([](F& f) { return f.filled_with(f.value.of_memset()); })
      .starred("fill", [](F& f) { offered::fill<A>(f.buffer.view(), f.value.triple, stream()); })
      .starred("scalar-fill", [](F& f) { offered::fill<A>(f.scalars(), f.value.scalar, stream()); })
      .answering([](F& f) { return f.filled_with(f.value.of_scalar()); })
      .starred("scalar-broadcast",
               [](F& f) {
                 const auto table = offered::reshape<A>(f.scalars(), Shape<2>{f.buffer.count, 3});
                 offered::broadcast<A>(table, f.row.view(), stream());
               })
      .variant("copy", [](F& f) { copy_bytes(f.buffer.data, f.prepared(), f.bytes()); })
      .variant("kernel-by-element", [](F& f) { f.by_element(f.buffer.data); })
      .variant("kernel-by-scalar", [](F& f) { f.by_scalar(); })
      .variant("thrust-fill", [](F& f) {
        thrust::fill(thrust::cuda::par_nosync.on(stream()), f.buffer.data,
                     f.buffer.data + f.buffer.count, f.value.triple);
      });
}

/// The fifteen arrays that a simulation resets in each step.
template <class A>
struct Resets {
  using Triple = typename Reset<A>::Triple;

  explicit Resets(const suite::Point& point) {
    for (int k = 0; k != 15; ++k) views.push_back(each.emplace_back(point).buffer.view());
  }

  std::size_t bytes() const { return each.size() * each[0].bytes(); }
  const ResetValue<Triple>& value() const { return each[0].value; }

  void reset() {
    for (Reset<A>& one : each) one.reset();
  }
  suite::Output output() const {
    suite::Output first = each[0].output();
    double unlike = 0;
    for (const Reset<A>& one : each) unlike += one.output().identical(first) ? 0 : 1;
    return first.number("arrays unlike the first", unlike);
  }
  suite::Output answer() const { return filled_with(value().triple); }
  static suite::Output filled_with(const Triple& element) {
    return Reset<A>::filled_with(element).number("arrays unlike the first", 0);
  }

  std::deque<Reset<A>> each;
  std::vector<offered::View<A, Layout::contiguous, Triple, 1>> views;
};

template <BasicAdapter A>
void declare_reset_many(suite::Suite& suite) {
  using F = Resets<A>;
  suite::gpu::family<F>(suite, "reset/gpu-15-arrays", suite::gpu::Timing::wall_clock)
      .axis(suite::sizes("elements", {10'000, 1'000'000}))
      .axis(value_axis())
      .reference("memset-each",
                 [](F& f) {
                   for (const auto& one : f.each) one.memset();
                 })
      .answering([](F& f) { return F::filled_with(f.value().of_memset()); })
      .variant("fill-each",
               [](F& f) {
                 for (const auto& view : f.views)
                   offered::fill<A>(view, f.value().triple, stream());
               })
      .starred("one-launch",
               [](F& f) { offered::fill_many<A>(f.views, f.value().triple, stream()); });
}

}  // namespace tare::cases::gpu
