#include "cases/adapters/core.hpp"
#include "cases/families/cpu.hpp"

void tare::suite::declare(Suite& suite) { cases::declare_cpu_families<cases::Core>(suite); }
