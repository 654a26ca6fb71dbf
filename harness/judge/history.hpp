#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "formats/history_file.hpp"
#include "model/pattern.hpp"

namespace tare::judge {

/// Keeps, of any number of runs in any order, only what their history needs.
class Chronicle {
 public:
  void add(const std::string& file, const Run& run);

  /// The steps and drifts beyond the fraction `threshold`, and the verdict that each case stands
  /// at. The cases that match `filter` share the false-alarm budget.
  results::History judged(const Pattern& filter, double threshold, bool higher_is_better) const;

 private:
  /// The commit's date or else the run's, then the run's, then the order of arrival.
  using Moment = std::tuple<std::string, std::string, std::size_t>;

  struct Sighting {
    std::size_t run = 0;
    int version = 1;
    double time = 0;
    double overhead = 0;  ///< 0 if there is none.
  };

  struct Record {
    Case latest;
    std::size_t latest_run = 0;
    std::vector<Sighting> sightings;
  };

  std::vector<results::Source> sources_;
  std::vector<Moment> moments_;
  std::string metric_;
  std::map<std::tuple<Machine, std::string, std::string>, std::size_t, std::less<>> places_;
  std::vector<Record> records_;
};

}  // namespace tare::judge
