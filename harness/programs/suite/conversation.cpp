#include "programs/suite/conversation.hpp"

#include <sys/socket.h>

#include <cstring>

namespace tare::programs {

Conversation::Conversation(const os::Invocation& invocation) {
  os::Ends sockets = os::open_sockets(SOCK_STREAM);
  socket_ = std::move(sockets.ours);
  const int yes = 1;
  setsockopt(socket_.get(), SOL_SOCKET, SO_PASSCRED, &yes, sizeof yes);
  speaker_ = process_.emplace(invocation, output_.get(), output_.get(), sockets.theirs.get()).id();
}

void Conversation::send(const std::string& line) {
  output_.clear();
  process_->restart_timeout();
  // If the process is gone, `receive` says how it went.
  ::send(socket_.get(), line.data(), line.size(), MSG_NOSIGNAL);
}

/// Returns false at its end.
bool Conversation::read_socket() {
  std::array<char, 4096> buffer;
  iovec part{buffer.data(), buffer.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> sender;
  msghdr message{};
  message.msg_iov = &part;
  message.msg_iovlen = 1;
  message.msg_control = sender.data();
  message.msg_controllen = sender.size();
  const ssize_t size = recvmsg(socket_.get(), &message, 0);
  if (size <= 0) return false;
  received_.append(buffer.data(), static_cast<std::size_t>(size));
  ucred from{};
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message))
    std::memcpy(&from, CMSG_DATA(header), sizeof from);
  if (from.pid > 0) speaker_ = from.pid;
  return true;
}

void Conversation::refuse(NoteCode code, const std::string& what) {
  throw ProgramError(code, os::with_last_words(what, output_.text()));
}

std::string Conversation::receive() {
  while (received_.find('\n') == std::string::npos) {
    if (process_->has_timed_out()) refuse(NoteCode::timeout, process_->describe_timeout());
    if (process_->wait({socket_.get()}) != 0 ? !read_socket() : process_->has_ended())
      refuse(NoteCode::crash, os::describe_ending(process_->end()));
    output_.trim();
  }
  const std::size_t length = received_.find('\n');
  std::string line = received_.substr(0, length);
  received_.erase(0, length + 1);
  return line;
}

}  // namespace tare::programs
