#include "gpu/driver_calls.hpp"

#include <cupti.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>

#include "gpu/hold.hpp"
#include "suite/live_bytes.hpp"

namespace tare::suite::gpu {
namespace {

/// What one of the driver's functions does.
struct Role {
  bool allocates = false;          ///< Its parameters start as those of cuMemAlloc do.
  bool allocates_pitched = false;  ///< They are those of cuMemAllocPitch.
  bool frees = false;              ///< Its first parameter is the block.
  bool waits = false;

  bool operator==(const Role&) const = default;
};

Role role_of(std::string_view name) {
  name = name.substr(0, name.find('_'));  // Without a suffix such as _v2 or _ptsz.
  const auto is_among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) != 0;
  };
  const bool copies_and_waits =
      name.starts_with("cuMemcpy") && (!name.ends_with("Async") || name == "cuMemcpyDtoHAsync");
  return {.allocates = is_among({"cuMemAlloc", "cuMemAllocManaged", "cuMemAllocAsync",
                                 "cuMemAllocFromPoolAsync", "cuMemCreate"}),
          .allocates_pitched = name == "cuMemAllocPitch",
          .frees = is_among({"cuMemFree", "cuMemFreeAsync", "cuMemRelease"}),
          .waits = name.ends_with("Synchronize") || copies_and_waits ||
                   is_among({"cuEventQuery", "cuStreamQuery", "cuMemFree"})};
}

std::array<Role, CUPTI_DRIVER_TRACE_CBID_SIZE> roles;  ///< By CUPTI's number for the function.

struct DeviceMemory {
  std::mutex mutex;
  AllocationCount total;
  bool failed = false;
  std::optional<LiveBlocks> live;  ///< While they are followed.
};

/// Never destroyed, since a library may free its blocks while the process ends.
DeviceMemory& memory = *new DeviceMemory;

void count_allocation(CUresult result, const CUdeviceptr* block, std::size_t bytes) {
  const std::lock_guard lock(memory.mutex);
  memory.total.add({}, {1, bytes});
  memory.failed = result == CUDA_ERROR_OUT_OF_MEMORY;
  if (memory.live && result == CUDA_SUCCESS) memory.live->add(*block, bytes);
}

void CUPTIAPI on_call(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API) return;
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  const Role role = roles[id];
  if (call.callbackSite == CUPTI_API_ENTER) {
    if (role.waits) release_device();
    if (!role.frees) return;
    const std::lock_guard lock(memory.mutex);
    if (memory.live) memory.live->remove(*static_cast<const CUdeviceptr*>(call.functionParams));
    return;
  }
  const CUresult result = *static_cast<const CUresult*>(call.functionReturnValue);
  if (role.allocates) {
    const auto& given = *static_cast<const cuMemAlloc_v2_params*>(call.functionParams);
    count_allocation(result, given.dptr, given.bytesize);
  } else if (role.allocates_pitched) {
    const auto& given = *static_cast<const cuMemAllocPitch_v2_params*>(call.functionParams);
    count_allocation(result, given.dptr, given.WidthInBytes * given.Height);
  }
}

bool subscribe() {
  CUpti_SubscriberHandle subscriber = nullptr;
  if (cuptiSubscribe(&subscriber, on_call, nullptr) != CUPTI_SUCCESS) return false;
  for (CUpti_CallbackId id = 0; id != roles.size(); ++id) {
    const char* name = nullptr;
    if (cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS) continue;
    roles[id] = role_of(name);
    if (roles[id] != Role() &&
        cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id) != CUPTI_SUCCESS)
      return false;
  }
  return true;
}

}  // namespace

bool watch_driver_calls() {
  static const bool watches = subscribe();
  return watches;
}

AllocationCount device_allocations() {
  const std::lock_guard lock(memory.mutex);
  return memory.total;
}

bool last_allocation_failed() {
  const std::lock_guard lock(memory.mutex);
  return memory.failed;
}

void forget_failed_allocation() {
  const std::lock_guard lock(memory.mutex);
  memory.failed = false;
}

void start_following_device_blocks() {
  const std::lock_guard lock(memory.mutex);
  memory.live.emplace();
}

std::uint64_t stop_following_device_blocks() {
  const std::lock_guard lock(memory.mutex);
  return std::exchange(memory.live, std::nullopt).value_or(LiveBlocks()).peak();
}

}  // namespace tare::suite::gpu
