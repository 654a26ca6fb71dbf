// Gathers many runs into a series for each case and machine class, and has each judged.
#pragma once

#include <set>

#include "judge/policy.hpp"
#include "model/history.hpp"
#include "model/selection.hpp"

namespace tare::judge {

/// Keeps, of any number of runs in any order, only what their history needs.
class RunCollection {
 public:
  void add(const std::string& file, Run run);

  /// In the order of arrival. Their dates and subjects may be filled in before they are judged.
  struct Arrival {
    Source source;
    bool has_commit_date = false;
    std::string run_date;
  };
  std::vector<Arrival> arrivals;

  /// The steps and drifts beyond each case's threshold, the verdict that it stands at, and the
  /// findings. The cases of the `selection` share the bound on false alarms. Throws InputError.
  History judged(const Selection& selection, const Policy& policy, const Metric& metric) const;

 private:
  struct Point {
    std::size_t run = 0;
    int version = 1;
    double time = 0;      ///< Below 0 if there is none.
    double overhead = 0;  ///< Likewise.
    double thread_factor = 0;
  };

  struct Record {
    Case latest;
    std::size_t latest_run = 0;
    std::vector<Point> points;
    std::map<std::size_t, Note> failures;  ///< By their runs.
  };

  bool is_earlier(std::size_t one, std::size_t other) const;
  /// Fills `runs` in order, and returns each arrival's place in them.
  std::vector<std::size_t> put_in_order(std::vector<Source>& runs) const;
  /// The records that have a value. Those of a case whose name only gained or lost a suffix are
  /// one.
  std::vector<Record> joined_records() const;
  /// Fails case `k` of the history, if it has failed since it was last measured.
  static std::optional<HistoryFinding> judge_failures(const Record& record, std::size_t k,
                                                      const std::vector<std::size_t>& position,
                                                      History& history);
  /// Adds the version of each value to `versions`.
  static Series series_of(const Record& record, const std::vector<std::size_t>& position,
                          std::vector<int>& versions);

  std::map<MachineClass, std::map<std::pair<std::string, std::string>, std::size_t>> places_;
  std::vector<Record> records_;
  std::set<std::string> unusable_;  ///< The names that some run gave no usable value.
};

}  // namespace tare::judge
