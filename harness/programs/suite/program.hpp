#pragma once

#include <memory>

#include "os/process.hpp"
#include "programs/launch.hpp"

namespace tare::measure {

/// Asks a suite for its families. Throws Refusal if it does not answer as one.
protocol::Catalog describe_suite(const Invocation& invocation);

/// The driver and every timed session share one core, chosen when the first of them starts: they
/// take turns anyway, and so no wake-up crosses cores and both sides of a pair meet the same one.
enum class Pinning { shared_core, none };

/// Starts a suite. Each request may take as long as the invocation's timeout.
std::unique_ptr<Session> launch_suite(const Invocation& invocation, Pinning pinning);

}  // namespace tare::measure
