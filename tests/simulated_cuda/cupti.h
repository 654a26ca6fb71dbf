#pragma once

// Enough of CUPTI to be told of the simulated driver's calls. SIMULATED_CUDA_PROFILED=1 makes it
// refuse, as it does under a profiler.

#include <cstddef>

// NOLINTBEGIN: these names and types are CUPTI's
#define CUPTIAPI

using CUdeviceptr = unsigned long long;
using CUpti_CallbackId = unsigned;
using CUpti_SubscriberHandle = void*;
enum CUresult { CUDA_SUCCESS, CUDA_ERROR_OUT_OF_MEMORY = 2 };
enum CUptiResult { CUPTI_SUCCESS, CUPTI_ERROR_INVALID_PARAMETER, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS };
enum CUpti_CallbackDomain { CUPTI_CB_DOMAIN_DRIVER_API };
enum CUpti_ApiCallbackSite { CUPTI_API_ENTER, CUPTI_API_EXIT };
enum { CUPTI_DRIVER_TRACE_CBID_SIZE = 20 };

struct CUpti_CallbackData {
  CUpti_ApiCallbackSite callbackSite;
  const void* functionParams;
  void* functionReturnValue;
};
struct cuMemAlloc_v2_params {
  CUdeviceptr* dptr;
  size_t bytesize;
};
struct cuMemAllocPitch_v2_params {
  CUdeviceptr* dptr;
  size_t* pPitch;
  size_t WidthInBytes;
  size_t Height;
};
using CUpti_CallbackFunc = void (*)(void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*);

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc, void*);
CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain, CUpti_CallbackId, const char**);
CUptiResult cuptiEnableCallback(unsigned, CUpti_SubscriberHandle, CUpti_CallbackDomain,
                                CUpti_CallbackId);
// NOLINTEND

namespace simulated {

/// Tells the subscriber of a call of the driver's function `name`, before it and after.
void announce(const char* name, CUpti_ApiCallbackSite site, const void* parameters = nullptr,
              CUresult result = CUDA_SUCCESS);

}  // namespace simulated
