// The kernel ends the driver's children with it, but not theirs, such as a build's compilers. So a
// second process sleeps until the driver is gone, and then kills the groups that still run.
#pragma once

#include <sys/types.h>

namespace tare::os {

void watch_group(pid_t group);
void forget_group(pid_t group);

}  // namespace tare::os
