#include "model/history.hpp"

namespace tare {

std::vector<std::size_t> commit_numbers(const std::vector<Source>& runs) {
  std::vector<std::size_t> numbers;
  for (std::size_t k = 0; k != runs.size(); ++k) {
    const bool is_same = k != 0 && !runs[k].commit.empty() &&
                         commit_key(runs[k].commit) == commit_key(runs[k - 1].commit);
    numbers.push_back(k == 0 ? 0 : numbers.back() + (is_same ? 0 : 1));
  }
  return numbers;
}

std::string name_run(std::size_t index, const std::vector<Source>& runs) {
  const Source& run = runs[index];
  return fmt::format("run {} ({:.10}{}{})", index + 1, run.date, run.date.empty() ? "" : ", ",
                     run.commit.empty() ? run.file : "commit " + short_commit(run.commit));
}

}  // namespace tare
