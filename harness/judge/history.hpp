// Judges each case by its figures over many runs: where they stepped or drifted, and where they
// stand.
#pragma once

#include "judge/policy.hpp"
#include "model/history.hpp"

namespace tare::judge {

/// Keeps, of any number of runs in any order, only what their history needs.
class RunCollection {
 public:
  void add(const std::string& file, const Run& run);

  /// The steps and drifts beyond each case's threshold, and the verdict that it stands at. The
  /// cases that match `filter` share the false-alarm budget.
  History judged(const Pattern& filter, const Policy& policy) const;

 private:
  /// The commit's date or else the run's, then the run's, then the order of arrival.
  using Moment = std::tuple<std::string, std::string, std::size_t>;

  struct Point {
    std::size_t run = 0;
    int version = 1;
    double time = 0;
    double overhead = 0;  ///< 0 if there is none.
  };

  struct Record {
    Case latest;
    std::size_t latest_run = 0;
    std::vector<Point> points;
  };

  std::vector<Source> sources_;
  std::vector<Moment> moments_;
  std::map<std::tuple<Machine, std::string, std::string>, std::size_t, std::less<>> places_;
  std::vector<Record> records_;
};

}  // namespace tare::judge
