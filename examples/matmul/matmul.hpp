// The library under test: a header-only product of square matrices, and an inverse built on it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

namespace matmul {

struct Matrix {
  explicit Matrix(std::size_t order) : n(order), values(order * order) {}

  double& operator()(std::size_t i, std::size_t j) { return values[i * n + j]; }
  double operator()(std::size_t i, std::size_t j) const { return values[i * n + j]; }

  std::size_t n;
  std::vector<double> values;
};

inline Matrix transposed(const Matrix& a) {
  Matrix result(a.n);
  for (std::size_t i = 0; i < a.n; ++i) {
    for (std::size_t j = 0; j < a.n; ++j) result(j, i) = a(i, j);
  }
  return result;
}

/// c = a b. It adds in another order than the plain loop, and so rounds differently.
inline void multiply(const Matrix& a, const Matrix& b, Matrix& c, int threads = 1) {
  const Matrix columns = transposed(b);
#pragma omp parallel for num_threads(threads)
  for (std::size_t i = 0; i < a.n; ++i) {
    for (std::size_t j = 0; j < a.n; ++j) {
      const double* const row = &a.values[i * a.n];
      c(i, j) = std::transform_reduce(row, row + a.n, &columns.values[j * a.n], 0.0);
    }
  }
}

struct Progress {
  int steps = 0;
  double residual = INFINITY;  ///< The largest element of |a x - 1|.
};

/// Newton's iteration, x <- x (2 - a x), for a matrix whose diagonal outweighs the rest.
inline Progress invert(const Matrix& a, Matrix& x) {
  std::ranges::fill(x.values, 0);
  for (std::size_t i = 0; i < a.n; ++i) x(i, i) = 1 / a(i, i);
  Matrix factor(a.n);
  Matrix next(a.n);
  for (Progress progress;; ++progress.steps) {
    multiply(a, x, factor);
    progress.residual = 0;
    for (std::size_t i = 0; i < a.n; ++i) {
      for (std::size_t j = 0; j < a.n; ++j) {
        const double one = i == j ? 1 : 0;
        progress.residual = std::max(progress.residual, std::abs(factor(i, j) - one));
        factor(i, j) = 2 * one - factor(i, j);
      }
    }
    if (progress.residual < 1e-12 || progress.steps == 50) return progress;
    multiply(x, factor, next);
    x.values.swap(next.values);
  }
}

}  // namespace matmul
