#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "model/case.hpp"
#include "protocol/messages.hpp"

namespace tare::measure {

/// A request ended without its result. The session is of no further use.
class Refusal : public std::runtime_error {
 public:
  Refusal(Outcome ending, const char* cause, const std::string& message)
      : std::runtime_error(message), outcome(ending), code(cause) {}

  Outcome outcome;
  const char* code;  ///< That of the note which the case will carry.
};

/// A warm slice directly follows an untimed one that is a quarter as long.
enum class Start { cold, warm };

/// One launch of a suite. Any call may throw Refusal or Interrupted.
class Session {
 public:
  virtual ~Session() = default;
  /// The families that this launch will open, in that order.
  virtual void expect(const std::vector<std::size_t>&) {}
  virtual protocol::Workload open(std::size_t family, const Coordinates& point) = 0;
  virtual void check(std::size_t variant) = 0;
  virtual protocol::Timing slice(std::size_t variant, std::int64_t iterations, Start start) = 0;
  virtual void close() = 0;
};

}  // namespace tare::measure
