#pragma once

#include <sys/types.h>

// The kernel ends the driver's children with it, but not theirs, such as a build's compilers. A
// second process sleeps until the driver is gone, and then kills the groups that were still
// running.
namespace tare::measure {

void watch_group(pid_t group);
void forget_group(pid_t group);

}  // namespace tare::measure
