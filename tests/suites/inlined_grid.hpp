// A small array library, all of it inlined. With FAULTY it has five faults, each on a line that
// names its family in a comment.
#pragma once

#include <atomic>
#include <cmath>
#include <stdexcept>
#include <vector>

namespace grids {

struct Grid {
  explicit Grid(long count) : size(count), values(count, 1.5F) {}

  long offset(long i) const {
#ifdef FAULTY
    i %= size;  // Fault: wrapped
#endif
    return i;
  }
  float wrapped(long i) const { return values[offset(i)]; }

  float& checked(long i) {
#ifdef FAULTY
    if (values[i] < 0) throw std::domain_error("negative");  // Fault: checked
#endif
    return values[i];
  }

  float counted(long i) const {
#ifdef FAULTY
    ++reads;  // Fault: counted
#endif
    return values[i];
  }

  float squared(long i) const {
#ifdef FAULTY
    return std::pow(values[i], power);  // Fault: squared
#else
    return values[i] * values[i];
#endif
  }

  /// Its first allocation is no fault.
  float copied(long i) {
    scratch = std::vector<float>(4, values[i]);
#ifdef FAULTY
    spare = std::vector<float>(4000, values[i]);  // Fault: copied
#endif
    return scratch[0];
  }

  long size;
  float power = 2;
  std::vector<float> values;
  std::vector<float> scratch;
  std::vector<float> spare;
  mutable std::atomic<long> reads = 0;
};

}  // namespace grids
