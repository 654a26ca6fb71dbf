// The loops of threaded.hpp outside tare. It prints the suite's name for each, and the mean
// nanoseconds of a call in the median of 15 spans of 20 ms.
#include <algorithm>
#include <chrono>
#include <cstdio>

#include "threaded.hpp"

namespace {

void print_time(const char* family, std::int64_t size, const std::function<void()>& call) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> means;
  while (means.size() != 15) {
    const auto started = Clock::now();
    double calls = 0;
    for (; Clock::now() - started < std::chrono::milliseconds(20); ++calls) call();
    means.push_back(std::chrono::duration<double, std::nano>(Clock::now() - started).count() /
                    calls);
  }
  std::ranges::sort(means);
  std::printf("%s/n:%ld/threaded %.0f\n", family, static_cast<long>(size), means[7]);
}

}  // namespace

int main() {
  for (const std::int64_t size : threaded::sizes) {
    threaded::Job job(size);
    print_time("openmp", size, [&] { job.by_openmp(); });
    for (const bool spins : {false, true}) {
      threaded::Pool pool(spins);
      print_time(spins ? "spinning-pool" : "sleeping-pool", size, [&] { job.by_pool(pool); });
    }
  }
}
