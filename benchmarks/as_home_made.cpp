// A harness as projects write their own: it times a fixed number of calls, and prints their mean.
// The first argument gives each workload's calls, with commas. Without it, it prints such a list,
// for a run of 0.2 s on this machine.
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "workloads.hpp"

int main(int argc, char** argv) {
  char* list = argc > 1 ? argv[1] : nullptr;
  tare::workloads::for_each([&]<class Workload>(Workload*) {
    const long calls =
        list == nullptr ? 1000 : std::strtol(list + (*list == ',' ? 1 : 0), &list, 10);
    Workload workload;
    const auto start = std::chrono::steady_clock::now();
    for (long call = 0; call != calls; ++call) {
      workload.run();
      tare::suite::keep(workload);
    }
    const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
    const double each = took.count() / static_cast<double>(calls);
    list == nullptr ? std::printf("%.0f,", 25e6 / each)
                    : std::printf("%-24s: %10.1f ns/op\n", Workload::name, each);
  });
}
