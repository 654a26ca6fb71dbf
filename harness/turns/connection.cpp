// The line to the driver, which opens when the program first writes to its results file.
#include <fcntl.h>
#include <pthread.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "protocol/older_glibc.hpp"
#include "turns/turns.hpp"

namespace tare::turns {

bool is_connected = false;
Order order;
thread_local constinit bool is_main_thread = false;

namespace {

using protocol::turns::socket_descriptor;

protocol::turns::Report message;
ino_t socket_inode = 0;
ino_t results_inode = 0;
int results = -1;

/// A program may clear its environment before it starts its cases.
__attribute__((constructor)) void read_inodes() {
  char* text = std::getenv(protocol::turns::variable);
  if (text == nullptr) return;
  socket_inode = std::strtoull(text, &text, 10);
  if (*text == ':') results_inode = std::strtoull(text + 1, nullptr, 10);
}

bool has_inode(int descriptor, ino_t inode) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && status.st_ino == inode;
}

bool is_results(int descriptor) {
  return results >= 0 ? descriptor == results
                      : results_inode != 0 && has_inode(descriptor, results_inode);
}

void connect_if_results(int descriptor) {
  if (!is_results(descriptor) || !has_inode(socket_descriptor, socket_inode)) return;
  results = descriptor;
  fcntl(socket_descriptor, F_SETFD, FD_CLOEXEC);
  pthread_atfork(nullptr, nullptr, [] { is_connected = false; });
  message.thread = protocol::thread_id();
  message.counts_allocations = sees_every_allocation();
  is_connected = is_main_thread = true;
}

/// Whether these bytes can end the start of the file, or a case's rows. Long texts are written
/// apart from the rest, and a full buffer may leave only the last byte.
bool ends_a_part(const iovec& bytes) {
  const char* const end = static_cast<const char*>(bytes.iov_base) + bytes.iov_len;
  return (bytes.iov_len >= 1 && end[-1] == '}') ||
         (bytes.iov_len >= 1 && end[-1] == '\n' && (bytes.iov_len == 1 || end[-2] == '['));
}

ssize_t after_write(int descriptor, ssize_t written, const iovec* last) {
  if (written <= 0 || results_inode == 0 || !ends_a_part(*last)) return written;
  if (results < 0) connect_if_results(descriptor);
  if (is_connected && descriptor == results && is_main_thread) {
    forget_loop();
    message.knows_runners = knows_next_runner();
    report(Event::wrote);
    set_first_iterations();
  }
  return written;
}

}  // namespace

void report(Event event, const Loop& loop) {
  const int saved = errno;
  message.event = event;
  message.loop = loop;
  ssize_t size = 0;
  do {
    size = send(socket_descriptor, &message, sizeof message, MSG_NOSIGNAL);
  } while (size < 0 && errno == EINTR);
  do {
    size = recv(socket_descriptor, &order, sizeof order, 0);
  } while (size < 0 && errno == EINTR);
  if (size != sizeof order) {
    is_connected = false;
    order = {};
  }
  shorten_loops();
  errno = saved;
}

}  // namespace tare::turns

/// From version 1.9.3, a program whose addresses are random starts its original file again without
/// that. It would leave the moved copy behind, so it is told that they are not.
TARE_STAND_IN int personality(unsigned long persona) noexcept {
  const int before = tare::turns::original<personality>("personality")(persona);
  return persona == 0xffffffff && before != -1 ? before | ADDR_NO_RANDOMIZE : before;
}

TARE_STAND_IN ssize_t write(int descriptor, const void* bytes, size_t size) {
  using namespace tare::turns;
  const iovec part{const_cast<void*>(bytes), size};
  return after_write(descriptor, original<write>("write")(descriptor, bytes, size), &part);
}

TARE_STAND_IN ssize_t writev(int descriptor, const iovec* parts, int part_count) {
  using namespace tare::turns;
  return after_write(descriptor, original<writev>("writev")(descriptor, parts, part_count),
                     parts + part_count - 1);
}

/// The streams of libc++ write through this, and the C library then passes by the two above.
TARE_STAND_IN size_t fwrite(const void* bytes, size_t size, size_t count, FILE* stream) {
  using namespace tare::turns;
  const size_t written = original<fwrite>("fwrite")(bytes, size, count, stream);
  const iovec part{const_cast<void*>(bytes), size * written};
  if (ends_a_part(part) && is_results(fileno(stream)) && fflush(stream) == 0)
    after_write(fileno(stream), 1, &part);
  return written;
}
