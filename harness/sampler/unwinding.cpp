// Walks a thread's stack. Compilers describe some instructions wrongly, such as those that leave a
// function with an aligned frame, and the unwinder then reads memory that is not there. So a fault
// during a walk only ends that walk.
#include <unwind.h>

#include <csetjmp>

#include "sampler/sampler.hpp"

namespace tare::sampler {
namespace {

thread_local sigjmp_buf end_of_walk;
thread_local volatile bool is_walking = false;
thread_local volatile bool has_begun = false;
thread_local volatile std::uint32_t depth = 0;

struct sigaction programs_handler;

void on_fault(int number, siginfo_t* fault, void*) {
  if (is_walking) siglongjmp(end_of_walk, 1);
  // It is the program's own, and will happen again unless another process has sent it.
  sigaction(number, &programs_handler, nullptr);
  if (fault->si_code <= 0) raise(number);
}

/// The program may have set a handler of its own since the last time.
void catch_faults() {
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  struct sigaction before {};
  sigaction(SIGSEGV, &action, &before);
  if (before.sa_sigaction != on_fault) programs_handler = before;
}

_Unwind_Reason_Code add_frame(_Unwind_Context* frame, void* sample) {
  auto& places = static_cast<Sample*>(sample)->places;
  int was_interrupted = 0;
  const std::uint64_t place = _Unwind_GetIPInfo(frame, &was_interrupted);
  has_begun = has_begun || was_interrupted != 0;
  if (has_begun && place != 0) {
    places[depth] = place;
    depth = depth + 1;
  }
  return depth == places.size() ? _URC_END_OF_STACK : _URC_NO_REASON;
}

}  // namespace

void prepare_unwinder() {
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
}

void add_stack(Sample& sample, bool is_in_handler) {
  catch_faults();
  // A fault that is blocked would end the program.
  sigset_t faults;
  sigset_t blocked;
  sigemptyset(&faults);
  sigaddset(&faults, SIGSEGV);
  pthread_sigmask(SIG_UNBLOCK, &faults, &blocked);
  depth = 0;
  has_begun = !is_in_handler;
  if (sigsetjmp(end_of_walk, 0) == 0) {
    is_walking = true;
    _Unwind_Backtrace(add_frame, &sample);
  }
  is_walking = false;
  if (sigismember(&blocked, SIGSEGV) == 1) pthread_sigmask(SIG_BLOCK, &faults, nullptr);
  sample.depth = depth;
}

}  // namespace tare::sampler
