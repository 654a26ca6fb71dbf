// Writes samples into the shared memory, with what the driver needs to understand their addresses.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <charconv>
#include <cstdlib>
#include <cstring>

#include "protocol/older_glibc.hpp"
#include "sampler/sampler.hpp"

namespace tare::sampler {

constinit protocol::samples::Shared* shared = nullptr;
thread_local constinit volatile bool is_sampling = false;

namespace {

std::uint32_t image = 0;
std::atomic<std::uint64_t> samples_taken = 0;

std::atomic_flag is_describing;
std::array<char, 1 << 20> text;

/// Into `text`, from `size` on. Returns the new size.
std::size_t append_file(const char* path, std::size_t size) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  for (ssize_t got = 0; (got = read(file, &text[size], text.size() - 1 - size)) > 0;) size += got;
  close(file);
  text[size] = '\0';
  return size;
}

void describe_memory() {
  if (is_describing.test_and_set()) return;
  char* end = std::to_chars(stpcpy(text.data(), "\nimage "), &text[32], image).ptr;
  *end++ = '\n';
  const std::size_t size = append_file("/proc/self/maps", end - text.data());
  if (const std::uint64_t at = shared->maps_size.fetch_add(size); at + size <= shared->maps.size())
    std::memcpy(&shared->maps[at], text.data(), size);

  append_file("/proc/self/smaps_rollup", 0);
  if (const char* const line = std::strstr(text.data(), "AnonHugePages:")) {
    const std::uint64_t bytes = 1024 * std::strtoull(std::strchr(line, ':') + 1, nullptr, 10);
    if (bytes > shared->huge_page_bytes) shared->huge_page_bytes = bytes;
  }
  is_describing.clear();
}

}  // namespace

void connect() {
  const char* const path = std::getenv(protocol::samples::variable);
  const int file = path == nullptr ? -1 : open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return;
  void* const memory = mmap(nullptr, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (memory == MAP_FAILED) return;
  prepare_unwinder();
  shared = static_cast<protocol::samples::Shared*>(memory);
  image = shared->images++;
}

std::uint64_t random_below(std::uint64_t limit) {
  thread_local std::uint64_t state = 0;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (state >> 33) % limit;
}

Sample* new_sample() {
  const std::uint64_t number = shared->sample_count++;
  if (number >= shared->samples.size()) return nullptr;
  // A program may load a library at any time, but seldom does once it has run for a while.
  if (std::has_single_bit(++samples_taken)) describe_memory();
  Sample& sample = shared->samples[number];
  sample.image = image;
  sample.round = shared->round;
  sample.process = getpid();
  sample.is_first_thread = protocol::thread_id() == sample.process;
  return &sample;
}

}  // namespace tare::sampler

void tare_sample_timed(bool is_timed) {
  using tare::sampler::shared;
  if (shared != nullptr) shared->is_timed.store(is_timed, std::memory_order_relaxed);
}
