// Turns a recording's addresses into a profile.
#pragma once

#include "causes/object_file.hpp"
#include "causes/recording.hpp"

namespace tare::causes {

/// The samples give the shares, and `nanoseconds` the whole: that is the time which was measured
/// for one operation, and is more exact than one recording's. With 0, the recording's own counts.
/// Throws std::runtime_error if no sample is of the case.
Profile attribute(const Recording& recording, ObjectFiles& files, double nanoseconds);

}  // namespace tare::causes
