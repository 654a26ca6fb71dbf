#define ANKERL_NANOBENCH_IMPLEMENT
#include <nanobench.h>

#include "workloads.hpp"

int main() {
  tare::workloads::for_each([]<class Workload>(Workload*) {
    Workload workload;
    ankerl::nanobench::Bench().run(Workload::name, [&] {
      workload.run();
      tare::suite::keep(workload);
    });
  });
}
