// The array core that docs/adapters.md adapts. It is not free: ranks are known only at run time,
// cutting takes a list on the heap, and resizing reallocates.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#ifdef __CUDACC__
#define FIELD_ANYWHERE __host__ __device__
#else
#define FIELD_ANYWHERE
#endif

namespace field {

using Size = std::ptrdiff_t;

template <class T>
struct Vector3 {
  FIELD_ANYWHERE T& operator[](Size k) { return xyz[k]; }
  FIELD_ANYWHERE const T& operator[](Size k) const { return xyz[k]; }

  T xyz[3];
};

/// Keeps the indices from `first` to before `last`, which is -1 for the end.
struct Cut {
  Size first = 0;
  Size last = -1;
  bool drops_axis = false;
};

template <class T>
struct Span {
  template <class... Indices>
  FIELD_ANYWHERE T& operator()(Indices... indices) const {
    const Size at[] = {indices...};
    Size offset = 0;
    for (int axis = 0; axis != rank; ++axis) offset += at[axis] * steps[axis];
    return origin[offset];
  }

  Span& add_axis(Size size, Size step) {
    sizes[rank] = size;
    steps[rank++] = step;
    return *this;
  }

  Span cut(const std::vector<Cut>& cuts) const {
    Span part{origin};
    for (int axis = 0; axis != rank; ++axis) {
      const auto [first, last, drops_axis] = cuts.at(axis);
      part.origin += first * steps[axis];
      if (!drops_axis) part.add_axis((last < 0 ? sizes[axis] : last) - first, steps[axis]);
    }
    return part;
  }

  void set_all(const T& value, int axis = 0, Size offset = 0) const {
    if (axis == rank) {
      origin[offset] = value;
      return;
    }
    for (Size i = 0; i != sizes[axis]; ++i) set_all(value, axis + 1, offset + i * steps[axis]);
  }

  T* origin;
  int rank = 0;
  Size sizes[6] = {};
  Size steps[6] = {};
};

template <class T>
class List {
 public:
  explicit List(Size size) { resize(size); }

  void resize(Size size) {
    elements_.reset();
    elements_.reset(new T[size]);
    size_ = size;
  }
  Span<T> span() { return Span<T>{elements_.get()}.add_axis(size_, 1); }

 private:
  std::unique_ptr<T[]> elements_;
  Size size_ = 0;
};

}  // namespace field
