#include "os/shared_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace tare::os {

SharedMemory::SharedMemory(std::size_t size) : size_(size) {
  checked(ftruncate(file_.get(), static_cast<off_t>(size)));
  start_ = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  checked(start_ == MAP_FAILED ? -1 : 0);
}

SharedMemory::~SharedMemory() { munmap(start_, size_); }

}  // namespace tare::os
