#include <tare/suite.hpp>

#include "workloads.hpp"

void tare::suite::declare(Suite& suite) { workloads::declare_all(suite); }
