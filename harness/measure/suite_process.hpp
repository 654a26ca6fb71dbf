#pragma once

#include <memory>

#include "measure/child_process.hpp"
#include "measure/session.hpp"

namespace tare::measure {

/// Asks a suite for its families. Throws InputError if it does not answer as one.
protocol::Catalog describe(Executable& executable, double timeout);

/// Starts a fresh copy of a suite. Each request may take `timeout` seconds.
///
/// The driver and every live session share one core, chosen when the first of them starts: they
/// take turns anyway, and so no wake-up crosses cores and both sides of a pair meet the same one.
std::unique_ptr<Session> launch(Executable& executable, double timeout);

}  // namespace tare::measure
