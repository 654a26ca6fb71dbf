#include <cupti.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

namespace {

constexpr std::array<std::string_view, 10> names = {
    "cuMemAlloc_v2",      "cuMemAllocAsync", "cuMemAllocFromPoolAsync", "cuMemAllocPitch_v2",
    "cuMemFree_v2",       "cuMemFreeAsync",  "cuCtxSynchronize_v2",     "cuStreamSynchronize",
    "cuStreamQuery_ptsz", "cuMemcpyDtoH_v2"};
std::array<bool, names.size()> enabled{};
CUpti_CallbackFunc subscriber = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): CUPTI's names
CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc callback, void*) {
  if (std::getenv("SIMULATED_CUDA_PROFILED") != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS;
  subscriber = callback;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain, CUpti_CallbackId id, const char** name) {
  if (id >= names.size()) return CUPTI_ERROR_INVALID_PARAMETER;
  *name = names.at(id).data();  // NOLINT(bugprone-suspicious-stringview-data-usage): a literal
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(unsigned enable, CUpti_SubscriberHandle, CUpti_CallbackDomain,
                                CUpti_CallbackId id) {
  enabled.at(id) = enable != 0;
  return CUPTI_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)

void simulated::announce(const char* name, CUpti_ApiCallbackSite site, const void* parameters,
                         CUresult result) {
  const auto id = static_cast<CUpti_CallbackId>(std::ranges::find(names, name) - names.begin());
  const CUpti_CallbackData call{site, parameters, &result};
  if (enabled.at(id)) subscriber(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
}
