#pragma once

#include <optional>
#include <string>

#include "os/process.hpp"

namespace tare::measure {

/// A suite's process, which exchanges lines with the driver.
class Conversation {
 public:
  explicit Conversation(const Invocation& invocation);

  pid_t id() const { return process_->id(); }

  void send(const std::string& line);

  /// Throws Refusal if the process ends or stays silent past its timeout, or Interrupted.
  std::string receive();

 private:
  void collect_output();
  [[noreturn]] void refuse(const char* code, const std::string& what);

  double timeout_;
  double deadline_;
  Descriptor socket_;
  Descriptor output_;
  std::optional<Process> process_;
  std::string received_;
  std::string output_tail_;
};

}  // namespace tare::measure
