// Turns the messages of messages.hpp into JSON and back, for the driver and for suites alike.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "protocol/messages.hpp"

template <>
struct nlohmann::adl_serializer<tare::suite::AxisValue> {
  static void to_json(json& to, const tare::suite::AxisValue& value) {
    std::visit([&](const auto& held) { to = held; }, value);
  }
  static void from_json(const json& from, tare::suite::AxisValue& value) {
    if (from.is_string()) {
      value = from.get<std::string>();
    } else {
      value = from.get<std::int64_t>();
    }
  }
};

#define TARE_MESSAGE NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

namespace tare::suite {
TARE_MESSAGE(Axis, name, values, nightly, largest, counts_threads)
TARE_MESSAGE(AllocationCount, calls, bytes, other_calls, other_bytes)
TARE_MESSAGE(DeviceStatus, unavailable, model, driver, compiler, busy, peak_bytes_per_second,
             exclusive, counts_allocations)
TARE_MESSAGE(KernelFacts, registers, stack, spills, widest_store)
TARE_MESSAGE(KernelRecord, name, arch, facts)
TARE_MESSAGE(KernelRecords, compiler, kernels, of_toolkit)
namespace detail {
TARE_MESSAGE(Counter, name, value, unit, worse, threshold)
}
}  // namespace tare::suite

namespace tare::protocol {
TARE_MESSAGE(VariantEntry, name, starred)
TARE_MESSAGE(FamilyEntry, name, version, gpu, axes, variants)
TARE_MESSAGE(Catalog, compiler, flags, families, device, kernels, reports_stalls,
             counts_allocations, times_host, reports_peak, reports_kept, can_be_cold)
TARE_MESSAGE(Workload, operations, bytes, flops)
TARE_MESSAGE(Checked, counters, seconds)
TARE_MESSAGE(Peak, bytes, kept)
TARE_MESSAGE(Timing, seconds, wall_seconds, allocations, stalled_seconds, host_seconds, discarded,
             throttled)

/// A message is one line.
inline std::string encode(const nlohmann::json& message) {
  return message.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace tare::protocol
