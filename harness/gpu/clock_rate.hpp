// A card that is too hot, or that draws too much power, lowers its clock. Times from then would
// tell of the card and not of the code.
#pragma once

namespace tare::suite::gpu {

/// Counts the device's cycles for a moment, and waits for the result.
bool clock_is_throttled();

}  // namespace tare::suite::gpu
