// The library that is preloaded into a program to see which functions it enters. protocol/trace.hpp
// has the method. It is linked to start before every other library, the C library included.
#include "protocol/trace.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

namespace {

using namespace tare::protocol::trace;

int file = -1;
char* shared = nullptr;
/// Where this process runs a file's code, and where it has set the original aside.
struct Place {
  char* start;
  const char* original;
};
std::array<Place, std::tuple_size_v<decltype(Header::codes)>> places{};

Header& header() { return *reinterpret_cast<Header*>(shared); }

Unit unit_at(const char* place) { return *reinterpret_cast<const Unit*>(place); }

void on_breakpoint(int, siginfo_t*, void* context) {
#ifdef __aarch64__
  auto& next = static_cast<ucontext_t*>(context)->uc_mcontext.pc;
  const auto place = next;
#else
  auto& next = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  const auto place = next - 1;
#endif
  for (std::size_t k = 0; k != header().count; ++k) {
    const Code& code = header().codes[k];
    const auto [start, original] = places[k];
    const std::uint64_t offset = place - reinterpret_cast<std::uintptr_t>(start);
    if (start == nullptr || offset >= code.size || unit_at(original + offset) == breakpoint)
      continue;
    // In this order, the driver never misses a function that has lost its breakpoint.
    put_instruction(shared + code.offset + offset, unit_at(original + offset));
    __builtin___clear_cache(start + offset, start + offset + sizeof(Unit));
    header().hits[header().hit_count++ % header().hits.size()] = code.offset + offset;
    next = place;
    return;
  }
  std::signal(SIGTRAP, SIG_DFL);  // It is the program's own.
  std::raise(SIGTRAP);
}

/// Code is recognised by its bytes, whatever the name of its file.
int replace_code(dl_phdr_info* image, std::size_t, void*) {
  // Before glibc 2.34, libpthread claims the first start. Other libraries may then have run unseen.
  const bool is_first = environ == nullptr;
  if (!is_first && *image->dlpi_name != '\0') return 0;
  for (const auto* segment = image->dlpi_phdr; segment != image->dlpi_phdr + image->dlpi_phnum;
       ++segment) {
    if (segment->p_type != PT_LOAD || (segment->p_flags & PF_X) == 0) continue;
    const std::uint64_t into_page = segment->p_vaddr % getpagesize();
    // NOLINTNEXTLINE(*-int-to-ptr)
    char* const start = reinterpret_cast<char*>(image->dlpi_addr + segment->p_vaddr - into_page);
    for (std::size_t k = 0; k != header().count; ++k) {
      Code& code = header().codes[k];
      const auto is_same = [](Unit own, Unit traced) {
        return own == traced || traced == breakpoint;
      };
      const auto* const units = reinterpret_cast<const Unit*>(start);
      if (code.size != segment->p_filesz + into_page || places[k].start != nullptr ||
          !std::equal(units, units + code.size / sizeof(Unit),
                      reinterpret_cast<const Unit*>(shared + code.offset), is_same))
        continue;
      void* const aside = mmap(nullptr, code.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (mremap(start, code.size, code.size, MREMAP_MAYMOVE | MREMAP_FIXED, aside) != aside ||
          mmap(start, code.size, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED, file,
               static_cast<off_t>(code.offset)) != start)
        _exit(1);
      places[k] = {start, static_cast<const char*>(aside)};
      ++code.mappings;
      break;
    }
  }
  return 0;
}

[[gnu::constructor]] void start_tracing(int, char**, char** environment) {
  const std::size_t length = std::strlen(variable);
  for (; *environment != nullptr && file < 0; ++environment) {
    if (std::strncmp(*environment, variable, length) == 0 && (*environment)[length] == '=')
      file = open(*environment + length + 1, O_RDWR | O_CLOEXEC);
  }
  if (file < 0) return;
  void* const memory =
      mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory != MAP_FAILED) {
    shared = static_cast<char*>(memory);
    struct sigaction action {};
    action.sa_sigaction = on_breakpoint;
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER;
    sigaction(SIGTRAP, &action, nullptr);
    dl_iterate_phdr(replace_code, nullptr);
  }
  close(file);
}

}  // namespace
