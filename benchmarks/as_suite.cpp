#include <tare/suite.hpp>

#include "workloads.hpp"

void tare::suite::declare(Suite& suite) {
  workloads::for_each([&]<class Workload>(Workload*) {
    suite.family<Workload>(Workload::name).reference("run", [](Workload& workload) {
      workload.run();
      return workload.count;
    });
  });
}
