// What ends a wait from outside: Ctrl-C, which leads to status 130, and the end of the time limit.
#pragma once

#include <exception>

namespace tare::os {

class Interrupted : public std::exception {};
class OutOfTime : public std::exception {};

/// From now on SIGINT, SIGTERM and SIGHUP only set a flag, so that the driver can end its children
/// and keep what it has measured.
void catch_interrupts();

bool interrupted();

/// While it lives, no wait for a child goes on for more than so many seconds from now.
class TimeLimit {
 public:
  explicit TimeLimit(double seconds);
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit();
};

/// Throws Interrupted after Ctrl-C, and OutOfTime past a TimeLimit.
void stop_if_asked();

}  // namespace tare::os
