// Memory that the driver shares with a library that it preloads.
#pragma once

#include "os/command.hpp"

namespace tare::os {

/// It starts as zeros, and takes room only where it is written. Throws std::system_error.
class SharedMemory {
 public:
  explicit SharedMemory(std::size_t size);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  void* start() const { return start_; }
  /// The file that a child maps.
  std::string path() const { return file_.path(); }

 private:
  Descriptor file_ = memory_file();
  std::size_t size_;
  void* start_;
};

}  // namespace tare::os
