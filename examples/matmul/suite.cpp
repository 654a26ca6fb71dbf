// What tare measures of the library. Each fixture holds the data of one job.
#include <random>
#include <tare/suite.hpp>

#include "matmul.hpp"

using namespace tare::suite;
using matmul::Matrix;

namespace {

/// The same in every launch.
Matrix random_matrix(std::size_t n, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> element(-1, 1);
  Matrix matrix(n);
  for (double& value : matrix.values) value = element(random);
  return matrix;
}

struct Product {
  explicit Product(const Point& point)
      : n(point.number("n")), threads(static_cast<int>(point.number("threads"))) {}

  // A variant that leaves an element out must not inherit the reference's.
  void reset() { std::ranges::fill(c.values, NAN); }
  Output output() const { return Output().elements("c", c.values); }
  double flops() const { return 2 * std::pow(n, 3); }

  std::size_t n;
  int threads;
  Matrix a = random_matrix(n, 1);
  Matrix b = random_matrix(n, 2);
  Matrix c{n};
};

void plain_product(Product& f) {
  for (std::size_t i = 0; i < f.n; ++i) {
    for (std::size_t j = 0; j < f.n; ++j) {
      double sum = 0;
      for (std::size_t k = 0; k < f.n; ++k) sum += f.a(i, k) * f.b(k, j);
      f.c(i, j) = sum;
    }
  }
}

struct Transposition {
  explicit Transposition(const Point& point) : a(random_matrix(point.number("n"), 1)) {}

  std::size_t bytes() const { return 2 * a.values.size() * sizeof(double); }

  Matrix a;
};

struct Inverse {
  explicit Inverse(const Point& point) : a(random_matrix(point.number("n"), 1)), x(a.n) {
    for (std::size_t i = 0; i < a.n; ++i) a(i, i) += static_cast<double>(a.n);
  }

  void reset() { progress = {}; }
  Output output() const { return Output().number("residual", progress.residual); }
  static Output answer() { return Output().number("residual", 0); }

  std::vector<Suite::Counter> counters() const {
    return {{"steps", static_cast<double>(progress.steps), "iterations", Suite::Worse::higher},
            // Rounding moves it severalfold, so only a rise by 900% counts.
            {"residual", progress.residual, "", Suite::Worse::higher, /*threshold=*/9}};
  }

  Matrix a;
  Matrix x;
  matmul::Progress progress;
};

}  // namespace

void tare::suite::declare(Suite& suite) {
  suite.family<Product>("multiply")
      .axis(sizes("n", {32, 64, 128}, /*nightly=*/{512}, /*largest=*/4096))
      .axis(Axis::threads({1, 2, 4}))
      // Some sums are nearly 0, where only the absolute tolerance can help.
      .tolerance(/*relative=*/1e-9, /*absolute=*/1e-12)
      .reference("plain", [](Product& f) { plain_product(f); })
      .variant("library", [](Product& f) { matmul::multiply(f.a, f.b, f.c, f.threads); });

  suite.family<Transposition>("transpose")
      .axis(sizes("n", {32, 128, 512}, {}, 16384))
      .reference("library", [](Transposition& f) {
        const Matrix result = matmul::transposed(f.a);
        keep(result);
        return result(0, result.n - 1);
      });

  suite.family<Inverse>("invert")
      .axis(sizes("n", {32}, {}, 1024))
      .tolerance(0, 1e-12)
      .reference("newton", [](Inverse& f) { f.progress = matmul::invert(f.a, f.x); });
}
