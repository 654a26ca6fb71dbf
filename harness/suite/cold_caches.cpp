#include "suite/cold_caches.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <stdexcept>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace tare::suite {
namespace {

constexpr std::size_t line_bytes = 64;
/// A larger mapping is a reserve, such as a sanitizer's.
constexpr std::size_t largest_mapping = std::size_t{1} << 38;

void flush_lines(const char* from, const char* to) {
#ifdef __x86_64__
  // Its older twin waits for each line before it starts on the next.
  static const bool has_quick_flush = [] {
    std::array<unsigned, 4> words{};
    auto& [a, b, c, d] = words;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) != 0 && (b & bit_CLFLUSHOPT) != 0;
  }();
  if (has_quick_flush) {
    for (; from != to; from += line_bytes) asm volatile("clflushopt (%0)" : : "r"(from) : "memory");
  }
  for (; from != to; from += line_bytes) asm volatile("clflush (%0)" : : "r"(from) : "memory");
  asm volatile("mfence" : : : "memory");
#elif defined(__aarch64__)
  for (; from != to; from += line_bytes) asm volatile("dc civac, %0" : : "r"(from) : "memory");
  asm volatile("dsb ish" : : : "memory");
#else
  throw std::runtime_error("cold caches need x86-64 or aarch64");
#endif
}

/// Only the pages that are in memory, since flushing another would bring it there.
void flush_mapping(char* from, const char* to) {
  static const auto page = static_cast<std::size_t>(getpagesize());
  std::array<unsigned char, 1024> is_there{};
  while (from != to) {
    const std::size_t pages = std::min(is_there.size(), static_cast<std::size_t>(to - from) / page);
    if (mincore(from, pages * page, is_there.data()) != 0) return;
    for (std::size_t k = 0; k != pages; ++k, from += page) {
      if ((is_there[k] & 1) != 0) flush_lines(from, from + page);
    }
  }
}

/// `line` is from /proc/self/maps.
void flush_if_data(const char* line) {
  void* from = nullptr;
  void* to = nullptr;
  std::array<char, 5> rights{};
  if (std::sscanf(line, "%p-%p %4s", &from, &to, rights.data()) != 3) return;
  const auto has = [&](const char* text) { return std::strstr(line, text) != nullptr; };
  const bool is_device = has(" [v") || (has(" /dev/") && !has(" /dev/shm/") && !has(" /dev/zero"));
  const bool is_systems_own = rights[1] != 'w' && (has(" /usr/lib") || has(" /lib"));
  const auto bytes = static_cast<std::size_t>(static_cast<char*>(to) - static_cast<char*>(from));
  if (rights[0] == 'r' && rights[2] != 'x' && !is_device && !is_systems_own &&
      bytes <= largest_mapping)
    flush_mapping(static_cast<char*>(from), static_cast<char*>(to));
}

}  // namespace

void empty_caches() {
  static std::array<char, 1 << 20> text;
  const int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  if (maps < 0) throw std::runtime_error("cold caches need /proc");
  std::size_t size = 0;
  for (ssize_t more = 0; (more = read(maps, &text[size], text.size() - 1 - size)) > 0;)
    size += static_cast<std::size_t>(more);
  close(maps);
  text[size] = '\0';
  char* rest = text.data();
  while (const char* const line = strsep(&rest, "\n")) flush_if_data(line);
}

}  // namespace tare::suite
