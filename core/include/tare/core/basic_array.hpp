// What the host's and the device's `Array` share: owning, resizing and viewing their elements.
#pragma once

#include <algorithm>
#include <utility>

#include "tare/core/view.hpp"

namespace tare::core {

struct Discard {};

/// Asks for elements with unspecified values, which saves zeroing or copying them.
inline constexpr Discard discard{};

/// An owning, contiguous array. `Memory` allocates, zeroes and copies, on the host or on a device.
template <class T, std::size_t Rank, class Layout, class Memory>
class BasicArray {
  static_assert(Rank > 0 && std::is_trivially_copyable_v<T> && !std::is_const_v<T>);
  static_assert(!std::is_same_v<Layout, LayoutStride>, "an array is contiguous; slice its view");

 public:
  BasicArray() = default;

  BasicArray(Discard, const Extents<Rank>& extents, Memory memory = {}) : memory_(memory) {
    resize(discard, extents);
  }

  /// All bytes start as zero.
  explicit BasicArray(const Extents<Rank>& extents, Memory memory = {})
      : BasicArray(discard, extents, memory) {
    memory_.zero(data_, size());
  }

  /// Without this, `Array<T, 1>({n})` could as well be a copy of `{n}`.
  template <std::integral I>
    requires(Rank == 1)
  explicit BasicArray(const I (&extent)[1]) : BasicArray(Extents<1>(extent[0])) {}

  BasicArray(const BasicArray& other) : BasicArray(discard, other.extents_, other.memory_) {
    memory_.copy(other.view(), view());
  }

  BasicArray(BasicArray&& other) noexcept : memory_(other.memory_) { swap(other); }

  BasicArray& operator=(BasicArray other) noexcept {
    swap(other);
    return *this;
  }

  ~BasicArray() {
    if (data_ != nullptr) memory_.deallocate(data_);
  }

  View<T, Rank, Layout> view() { return {data_, {extents_}}; }
  View<const T, Rank, Layout> view() const { return {data_, {extents_}}; }

  T* data() { return data_; }
  const T* data() const { return data_; }
  const Extents<Rank>& extents() const { return extents_; }
  Index extent(std::size_t r) const { return extents_[r]; }
  Index size() const { return extents_.product(); }
  Index capacity() const { return capacity_; }

  template <std::integral... Is>
    requires Memory::on_host
  T& operator()(Is... at) {
    return view()(at...);
  }
  template <std::integral... Is>
    requires Memory::on_host
  const T& operator()(Is... at) const {
    return view()(at...);
  }

  /// Makes room for `elements`, keeping the contents. Capacity never shrinks.
  void reserve(Index elements) {
    if (elements > capacity_) relocate(elements, extents_);
  }

  /// Elements keep their indices, and new ones are zero. Within capacity, changing only the slowest
  /// extent moves nothing.
  void resize(const Extents<Rank>& extents) {
    const Index elements = detail::checked_size<T>(extents);
    Extents<Rank> extended = extents_;
    constexpr std::size_t slowest = Mapping<Rank, Layout>::dimension(0);
    extended[slowest] = extents[slowest];
    if (elements > capacity_ || (extended != extents && size() != 0 && elements != 0)) {
      return relocate(std::max(elements, capacity_), extents);
    }
    if (elements > size()) memory_.zero(data_ + size(), elements - size());
    extents_ = extents;
  }

  /// Within capacity, only the extents change.
  void resize(Discard, const Extents<Rank>& extents) {
    const Index elements = detail::checked_size<T>(extents);
    if (elements > capacity_) {
      T* const fresh = memory_.template allocate<T>(elements);
      if (data_ != nullptr) memory_.deallocate(data_);
      data_ = fresh;
      capacity_ = elements;
    }
    extents_ = extents;
  }

  void swap(BasicArray& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(data_, other.data_);
    std::swap(extents_, other.extents_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  void relocate(Index capacity, const Extents<Rank>& extents) {
    Extents<Rank> flat;
    Extents<Rank> kept;
    for (std::size_t r = 0; r != Rank; ++r) {
      flat[r] = r == 0 ? capacity : 1;
      kept[r] = std::min(extents[r], extents_[r]);
    }
    BasicArray next(discard, flat, memory_);
    next.extents_ = extents;
    if (kept != extents) memory_.zero(next.data_, next.size());
    memory_.copy(wrap(data_, kept, strided(view().mapping()).strides),
                 wrap(next.data_, kept, strided(next.view().mapping()).strides));
    swap(next);
  }

  [[no_unique_address]] Memory memory_{};
  T* data_ = nullptr;
  Extents<Rank> extents_;
  Index capacity_ = 0;
};

}  // namespace tare::core
