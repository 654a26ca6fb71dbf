// A tare suite's process, which exchanges lines with the driver over a socket. What it prints is
// kept, to be quoted if it crashes or hangs.
#pragma once

#include "os/command.hpp"
#include "programs/program.hpp"

namespace tare::programs {

class Conversation {
 public:
  explicit Conversation(const os::Invocation& invocation);

  /// Of the process that last spoke, which a wrapper script may have started.
  pid_t speaker() const { return speaker_; }
  void freeze(bool frozen) const { process_->freeze(frozen); }

  void send(const std::string& line);

  /// Throws ProgramError if the process ends or stays silent past its timeout, or Interrupted.
  std::string receive();

 private:
  bool read_socket();
  [[noreturn]] void refuse(NoteCode code, const std::string& what);

  os::Descriptor socket_;
  os::QuietSink output_;  ///< Since the last request.
  std::optional<os::Process> process_;
  pid_t speaker_ = 0;
  std::string received_;
};

}  // namespace tare::programs
