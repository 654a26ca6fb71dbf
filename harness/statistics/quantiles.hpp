// The quantiles that the tests in this folder need. Boost.Math is compiled in one file only.
#pragma once

namespace tare::statistics {

/// The value that a standard normal variable exceeds with this probability.
double normal_quantile(double probability);

/// The same for Student's t with so many degrees of freedom.
double student_quantile(double probability, double freedom);

}  // namespace tare::statistics
