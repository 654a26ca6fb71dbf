// For the preloaded libraries that interrupt a program with a signal. The kernel restarts most
// calls after a signal, but would end sleeps and polls early. So the signal is held back until they
// return.
#pragma once

namespace tare::waits {

/// The library that links this defines it.
int held_signal();

/// Blocks or unblocks that signal for this thread.
void mask_signal(int how);

/// The signal was held back during a wait that has just ended.
extern thread_local constinit volatile bool is_after_wait;

}  // namespace tare::waits
