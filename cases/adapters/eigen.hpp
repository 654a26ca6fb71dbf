// The adapter that runs the CPU families on Eigen.
#pragma once

#include <unsupported/Eigen/CXX11/Tensor>

#include "cases/adapter.hpp"

namespace tare::cases {

/// Eigen's Tensor module. A TensorMap has no strides, and a slice of one is an expression, which
/// has neither an address nor elements until it is evaluated. Nothing reinterprets.
struct EigenTensor {
  template <class T>
  using Triple = Eigen::Array<T, 3, 1>;
  template <class T>
  using Array = Eigen::Tensor<T, 1, Eigen::RowMajor>;

  template <Layout L, class T, std::size_t Rank>
    requires(L != Layout::strided)
  static auto wrap(T* data, const Shape<Rank>& extents, const Shape<Rank>&) {
    constexpr int order = L == Layout::contiguous ? Eigen::RowMajor : Eigen::ColMajor;
    return Eigen::TensorMap<Eigen::Tensor<T, Rank, order>>(data, extents);
  }

  TARE_FLATTEN static auto& at(const auto& view, auto... indices) { return view(indices...); }
  static Index extent(const auto& view, std::size_t r) { return view.dimension(r); }
  static auto data(const auto& view) { return view.data(); }

  static void fill(auto view, const auto& value) { view.setConstant(value); }

  template <class View>
  static void broadcast(View target, const View& source) {
    Shape<View::NumIndices> repeats;
    for (std::size_t r = 0; r != repeats.size(); ++r) {
      repeats[r] = target.dimension(r) / source.dimension(r);
    }
    target = source.broadcast(repeats);
  }

  template <class T>
  static Array<T> allocate(Index count) {
    return Array<T>(count);
  }
  static void resize(auto& array, Index count) { array.resize(count); }
  template <class T>
  static auto view(Array<T>& array) {
    return Eigen::TensorMap<Array<T>>(array);
  }
};

}  // namespace tare::cases
