#include "suite/closeness.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tare::suite {
namespace {

using detail::Number;

bool is_nan(const Number& x) { return std::isnan(x.real) || std::isnan(x.imaginary); }
bool is_finite(const Number& x) { return std::isfinite(x.real) && std::isfinite(x.imaginary); }
long double length(long double x, long double y) { return y == 0 ? std::abs(x) : std::hypot(x, y); }

/// With the fewest digits that tell it from its neighbours in the narrowest type that holds it.
std::string spelled(long double x) {
  if (static_cast<float>(x) == x) return fmt::format("{}", static_cast<float>(x));
  if (static_cast<double>(x) == x) return fmt::format("{}", static_cast<double>(x));
  return fmt::format("{}", x);
}

std::string spelled(const Number& x) {
  return x.is_complex ? fmt::format("({}, {})", spelled(x.real), spelled(x.imaginary))
                      : spelled(x.real);
}

struct Mismatch {
  Mismatch(const Number& got, const Number& expected, const Tolerance& tolerance) {
    if (is_finite(got) && is_finite(expected)) {
      error = length(got.real - expected.real, got.imaginary - expected.imaginary);
      allowed = tolerance.absolute + tolerance.relative * length(expected.real, expected.imaginary);
      return;
    }
    const bool same = got.real == expected.real && got.imaginary == expected.imaginary;
    error = same || (is_nan(got) && is_nan(expected)) ? 0 : INFINITY;
  }

  long double excess() const { return error - allowed; }

  long double error = 0;
  long double allowed = 0;
};

}  // namespace

std::optional<std::string> worst_mismatch(const NumberArray& got, const NumberArray& expected,
                                          std::size_t count, const Tolerance& tolerance) {
  std::size_t differing = 0;
  std::size_t worst = 0;
  long double most = 0;
  for (std::size_t index = 0; index != count; ++index) {
    const long double excess = Mismatch(got(index), expected(index), tolerance).excess();
    if (excess <= 0) continue;
    ++differing;
    if (excess > most) std::tie(worst, most) = std::pair(index, excess);
  }
  if (differing == 0) return std::nullopt;
  const Mismatch mismatch(got(worst), expected(worst), tolerance);
  std::string text =
      fmt::format("{} of {} elements differ; the worst is [{}] = {}, expected {}", differing, count,
                  worst, spelled(got(worst)), spelled(expected(worst)));
  if (std::isinf(mismatch.error)) return text;
  text += fmt::format(", an error of {:.3g}", mismatch.error);
  return tolerance.is_exact() ? text
                              : fmt::format("{} where {:.3g} is allowed", text, mismatch.allowed);
}

}  // namespace tare::suite
