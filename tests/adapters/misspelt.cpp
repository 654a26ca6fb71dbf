// An adapter whose optional operations all have the wrong signatures, on the CPU and over the
// simulated grid.
#include "cases/families/cpu.hpp"
#include "cases/families/gpu.hpp"
#include "field.hpp"

namespace tare::cases {

struct Misspelt {
  template <class T>
  using Triple = field::Vector3<T>;

  template <Layout L, class T, std::size_t Rank>
    requires(L == Layout::contiguous && Rank < 6)
  static auto wrap(T* data, const Shape<Rank>& extents, const Shape<Rank>& strides) {
    field::Span<T> span{data};
    for (std::size_t r = 0; r != Rank; ++r) span.add_axis(extents[r], strides[r]);
    return span;
  }
  static auto& at(const auto& span, auto... indices) { return span(indices...); }
  static Index extent(const auto& span, std::size_t r) { return span.sizes[r]; }
  static auto data(const auto& span) { return span.origin; }

  static void slice(const auto& span, Index only);
  static void fill(field::Span<float>& not_constant, float value);
  static void fill_many(const auto& spans, const auto& value);
  void broadcast(const auto& target, const auto& source, auto... not_static);
  static void reinterpret(const auto& span);
  static void allocate(Index count);
  static void callable(const auto& function);
};

}  // namespace tare::cases

void tare::suite::declare(Suite& suite) {
  using cases::Misspelt;
  cases::declare_views<Misspelt, 3>(suite);
  cases::declare_voxel<int, Misspelt>(suite, "int");
  cases::declare_resize<Misspelt>(suite);
  cases::declare_gpu_families<Misspelt>(suite);
}
