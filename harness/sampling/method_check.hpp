// Brief samples can miss what an ordinary run shows: a cost that is rare, that begins late, or that
// follows another case. So no verdict stands until a long sample has agreed with them. If long
// samples keep disagreeing in one way, the case is timed by the cheapest method that shows that.
#pragma once

#include "programs/measurer.hpp"

namespace tare::sampling {

class MethodCheck {
 public:
  /// What one long launch showed.
  struct Sample {
    std::optional<double> change;  ///< Nothing for a case without a base.
    double value = 0;              ///< The head's.
  };

  /// For one of so many `cases` of a program.
  explicit MethodCheck(std::size_t cases = 1) : cases_(static_cast<double>(cases)) {}

  /// A suite's window, and the sample of the same launch. Returns false if it waits for `weigh`.
  bool add(const programs::WindowFinding& window, const Sample& slices, double seconds);
  /// A long launch of another program. It has no `sample` if it was spoilt.
  void add(Method method, const std::optional<Sample>& sample);
  /// Sets that launch against the latest samples of `item`. Call it only once no more are to come,
  /// since the last ones had the fewest other cases before them.
  void weigh(const Case& item, const Metric& metric);

  Check state() const;
  /// The launch that it waits for, if any.
  std::optional<Method> next() const;
  bool has_begun() const { return tries_ != 0; }
  /// Once the check has passed: the method that tells the case's cost, and the reason in words.
  Method found() const { return found_.value_or(Method::brief); }
  const std::string& reason() const { return reason_; }

 private:
  enum class Difference { none, higher, lower, uneven_on_both_sides };

  void count(Difference difference, int agreeing_lead);
  int lead() const;
  /// Whether one is left to try after the one on trial.
  bool has_dearer_method() const { return on_trial_ < last_resort_.value_or(on_trial_); }

  double cases_;
  std::optional<Method> found_;
  Method on_trial_ = Method::at_length;
  std::array<int, 4> counts_{};  ///< By `Difference`, for the method on trial.
  int tries_ = 0;
  std::optional<Sample> unweighed_;
  Method last_method_ = Method::at_length;
  Difference first_ = Difference::none;
  double first_figure_ = 0;  ///< The logarithm of what the first long sample showed.
  /// The dearest method that is worth a trial, going by the first long sample.
  std::optional<Method> last_resort_;
  std::string reason_;
};

}  // namespace tare::sampling
