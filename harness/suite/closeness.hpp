// Whether two arrays of floating-point or complex numbers agree within a tolerance.
#pragma once

#include <functional>

#include "tare/suite/output.hpp"

namespace tare::suite {

using detail::Tolerance;

/// Whether `Output::elements` copies such arrays. A check turns it off where the bytes must be
/// equal anyway, since an array may take gigabytes.
inline bool copies_arrays = true;

using NumberArray = std::function<detail::Number(std::size_t index)>;

/// How many elements differ, and the worst of them. Nothing if all are close.
std::optional<std::string> worst_mismatch(const NumberArray& got, const NumberArray& expected,
                                          std::size_t count, const Tolerance& tolerance);

}  // namespace tare::suite
