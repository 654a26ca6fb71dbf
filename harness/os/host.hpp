// What the driver takes from the machine that it runs on: its name, its clock and a folder.
#pragma once

#include <filesystem>
#include <string>

#include "os/cores.hpp"
#include "os/process.hpp"

namespace tare::os {

/// Of `all_cores`. With the family and model numbers, since virtual machines give many CPUs one
/// name. The environment variable TARE_CPU replaces it.
std::string cpu_model();

/// Of the running driver.
std::filesystem::path own_folder();

/// A library that the driver preloads: from the build folder, or from where it was installed. The
/// descriptor is negative if there is none.
Descriptor open_own_library(const std::string& name);

/// From the environment. Empty if it is not set.
std::string variable(const char* name);

/// Seconds on a clock that never steps.
double now();
void pause(double seconds);

/// Keeps the core busy until the kernel's next tick is over, if that would fall within so many
/// seconds and they would fit between two ticks. In a virtual machine a tick takes up to 0.1 ms,
/// which is charged to whichever program it meets.
void avoid_tick(double seconds);

}  // namespace tare::os
