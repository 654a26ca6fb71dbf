// The jobs of hidden_costs.hpp as a tare suite, with a slow first call and a lost prefetch.
#include <algorithm>
#include <numeric>
#include <tare/suite.hpp>

#include "hidden_costs.hpp"

namespace {

using namespace hidden;

/// Whichever size comes first in a process pays for the plan.
struct Planning {
  int operator()() const {
    [[maybe_unused]] static const int plan = work(is_head ? 130'000 : 1000);
    return work(1);
  }
};

/// Follows a chain that fits into the nearest cache. The base also knows where it will lead.
struct Chain {
  Chain() {
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, std::mt19937());
    for (std::size_t k = 0; k != links; ++k) nodes[order[k]].next = order[k + 1];
  }

  double operator()() const {
    std::size_t at = order[0];
    unsigned long sum = 1;
    for (std::size_t k = 0; k != links; ++k) {
      __builtin_prefetch(&nodes[order[k + (is_head ? 0 : 16)]]);
      at = nodes[at].next + (sum & opaque(0UL));
      for (int step = 0; step != 8; ++step) sum = opaque(sum * sum + at);
    }
    return static_cast<double>(sum % 100 + 1);
  }

  static constexpr std::size_t links = 256;
  struct alignas(64) Node {
    std::size_t next = 0;
  };
  std::vector<Node> nodes = std::vector<Node>(1 << 11);
  std::vector<std::size_t> order = std::vector<std::size_t>(1 << 11);
};

}  // namespace

void tare::suite::declare(Suite& suite) {
  const auto add = [&]<class Job>(const char* name) {
    return suite.family<Job>(name).reference("call", [](Job& job) { return job(); });
  };
  for_each_job(add);
  add.operator()<Planning>("first").axis(numbers("size", {1, 2, 3}));
  add.operator()<Chain>("chain/warm");
  add.operator()<Chain>("chain/cold").cold();
}
