// The gpu suite, for the builds that name its source: the GPU bundle's and the tests'.
#include "cases/suites/gpu.hpp"

#include "cases/families/gpu.hpp"

void tare::suite::declare(Suite& suite) { cases::declare_gpu_families<cases::CoreDevice>(suite); }
