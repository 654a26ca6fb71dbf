#include "gpu/all_streams.hpp"

#include <dlfcn.h>

#include "tare/gpu_suite.hpp"

namespace tare::suite::gpu {
namespace {

/// The driver's functions. They are looked up by name, since older toolkits do not declare them.
struct ContextCalls {
  using OnEvent = int (*)(void* context, cudaEvent_t);

  void call(OnEvent function, const char* name, cudaEvent_t event) const {
    void* context = nullptr;
    int code = get_current(&context);
    if (code == 0) code = function(context, event);
    check(static_cast<cudaError_t>(code), name);  // The driver's errors have the runtime's numbers.
  }

  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  int (*get_current)(void**) = reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"));
  OnEvent wait = reinterpret_cast<OnEvent>(dlsym(driver, "cuCtxWaitEvent"));
  OnEvent record = reinterpret_cast<OnEvent>(dlsym(driver, "cuCtxRecordEvent"));
};

const ContextCalls& context_calls() {
  static const ContextCalls calls;
  return calls;
}

}  // namespace

bool can_order_all_streams() {
  int version = 0;
  check(cudaDriverGetVersion(&version), "cudaDriverGetVersion");
  return version >= 12'050;
}

void start_all_streams_after(cudaEvent_t event) {
  context_calls().call(context_calls().wait, "cuCtxWaitEvent", event);
}

void join_all_streams(cudaStream_t stream) {
  static const cudaEvent_t all_done = [] {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreateWithFlags");
    return event;
  }();
  context_calls().call(context_calls().record, "cuCtxRecordEvent", all_done);
  check(cudaStreamWaitEvent(stream, all_done, 0), "cudaStreamWaitEvent");
}

}  // namespace tare::suite::gpu
