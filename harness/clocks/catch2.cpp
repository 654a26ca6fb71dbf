// Two shortcuts for Catch2, neither of which touches a timed part.
#include <dlfcn.h>
#include <sys/uio.h>

#include <cstring>
#include <utility>

#include "clocks/clocks.hpp"

namespace tare::clocks {
namespace {

bool is_in_catch2() { return shared != nullptr && is_first_thread && own().is_catch2; }

/// Before its first benchmark, Catch2 studies the clock in three loops. It doubles each of them
/// until that has taken long enough, which comes to 2 s. Here each of them seems to take a second
/// at its first try. Only one reading after each loop is false, and no result is made from that.
std::int64_t steady_reading(const void* caller) {
  static constexpr std::array readings_of_loops = {10001, 10001, 10000};
  static std::size_t loops = 0;
  static const void* last_caller = nullptr;
  static int in_a_row = 0;
  thread_local bool is_next_false = false;
  timespec time{};
  programs_reading(CLOCK_MONOTONIC, &time);
  if (std::exchange(is_next_false, false)) {
    ++time.tv_sec;
  } else if (is_in_catch2() && loops != readings_of_loops.size()) {
    if (std::exchange(last_caller, caller) == caller) {
      ++in_a_row;
    } else if (std::exchange(in_a_row, 1) == readings_of_loops[loops]) {
      // The last loop is timed twice over, and the outer time counts.
      is_next_false = ++loops == readings_of_loops.size();
      time.tv_sec += is_next_false ? 0 : 1;
    }
  }
  return time.tv_sec * second + time.tv_nsec;
}

// Catch2 writes its report letter by letter, and each write stops it for the driver. So the letters
// are held until a tag is complete.
std::array<char, 4096> held;
std::size_t held_size = 0;

bool is_report(int file) {
  static int report = -1;
  if (!is_in_catch2()) return false;
  if (report < 0 && is_followed(file)) report = file;
  return file == report;
}

void write_held(int file) {
  if (held_size != 0) syscall(SYS_write, file, held.data(), std::exchange(held_size, 0));
}

}  // namespace
}  // namespace tare::clocks

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
TARE_STAND_IN ssize_t write(int file, const void* bytes, size_t size) {
  using namespace tare::clocks;
  static const auto original = reinterpret_cast<decltype(&write)>(dlsym(RTLD_NEXT, "write"));
  if (!is_report(file)) return original(file, bytes, size);
  if (held_size + size > held.size()) write_held(file);
  if (size > held.size()) return original(file, bytes, size);
  std::memcpy(held.data() + held_size, bytes, size);
  held_size += size;
  if (std::memchr(bytes, '>', size) != nullptr) write_held(file);
  return static_cast<ssize_t>(size);
}

TARE_STAND_IN ssize_t writev(int file, const iovec* parts, int count) {
  using namespace tare::clocks;
  static const auto original = reinterpret_cast<decltype(&writev)>(dlsym(RTLD_NEXT, "writev"));
  if (is_report(file)) write_held(file);
  return original(file, parts, count);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// std::chrono::steady_clock::now, of libstdc++ and of libc++.
TARE_STAND_IN std::int64_t steady_now() __asm__("_ZNSt6chrono3_V212steady_clock3nowEv");
TARE_STAND_IN std::int64_t other_steady_now() __asm__("_ZNSt3__16chrono12steady_clock3nowEv");
std::int64_t steady_now() { return tare::clocks::steady_reading(__builtin_return_address(0)); }
std::int64_t other_steady_now() {
  return tare::clocks::steady_reading(__builtin_return_address(0));
}
