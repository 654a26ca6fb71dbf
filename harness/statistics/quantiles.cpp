#include "statistics/quantiles.hpp"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace tare::statistics {

namespace math = boost::math;
using DoublePrecision = math::policies::policy<math::policies::promote_double<false>>;

double normal_quantile(double probability) {
  return -quantile(math::normal_distribution<double, DoublePrecision>(), probability);
}

double student_quantile(double probability, double freedom) {
  return -quantile(math::students_t_distribution<double, DoublePrecision>(freedom), probability);
}

}  // namespace tare::statistics
