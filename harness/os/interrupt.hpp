// Ctrl-C. Loops that wait ask `interrupted` and throw `Interrupted`, which ends in status 130.
#pragma once

#include <exception>

namespace tare::os {

class Interrupted : public std::exception {};

/// From now on SIGINT, SIGTERM and SIGHUP only set a flag, so that the driver can end its children
/// and keep what it has measured.
void catch_interrupts();

bool interrupted();

}  // namespace tare::os
