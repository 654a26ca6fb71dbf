// Lazy reinterpretation: reinterpreting and reshaping wrap their parent, and translate the indices
// anew for every element. The translation is a call, as it is once wrappers outgrow the inliner.
#pragma once

#include <tare/core/extents.hpp>

namespace tare::cases::faults {

/// Stands for a reference to an element that exists only while it is read or written.
template <class Wrapper>
struct LazyElement {
  using Value = typename Wrapper::value_type;

  operator Value() const { return wrapper.read(at); }
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): assigns the element
  void operator=(const Value& value) const { wrapper.write(at, value); }

  const Wrapper& wrapper;
  core::Indices<Wrapper::rank()> at;
};

/// `Translation` finds an element's value among the parent's.
template <class T, std::size_t Rank, class Parent, class Translation>
struct LazyView {
  using value_type = T;

  static constexpr std::size_t rank() { return Rank; }
  const core::Extents<Rank>& extents() const { return shape; }
  core::Index extent(std::size_t r) const { return shape[r]; }
  auto data_handle() const { return parent.data_handle(); }

  LazyElement<LazyView> operator[](const core::Indices<Rank>& at) const { return {*this, at}; }
  LazyElement<LazyView> operator()(std::integral auto... at) const { return {*this, {at...}}; }

  __attribute__((noinline)) T read(core::Indices<Rank> at) const {
    return Translation::read(*this, at);
  }
  __attribute__((noinline)) void write(core::Indices<Rank> at, const T& value) const {
    Translation::write(*this, at, value);
  }

  Parent parent;
  core::Extents<Rank> shape;
};

/// A three-vector is three neighbours along the parent's last dimension.
struct ByComponent {
  template <class View, std::size_t Rank>
  static auto read(const View& view, core::Indices<Rank> at) {
    typename View::value_type value;
    at[Rank - 1] *= 3;
    for (std::size_t k = 0; k != 3; ++k, ++at[Rank - 1]) value[k] = view.parent[at];
    return value;
  }
  template <std::size_t Rank>
  static void write(const auto& view, core::Indices<Rank> at, const auto& value) {
    at[Rank - 1] *= 3;
    for (std::size_t k = 0; k != 3; ++k, ++at[Rank - 1]) view.parent[at] = value[k];
  }
};

/// Flattens the indices, and divides them out again by the parent's extents.
struct ByPosition {
  template <class View>
  static typename View::value_type read(const View& view, const auto& at) {
    return view.parent[in_parent(view, at)];
  }
  static void write(const auto& view, const auto& at, const auto& value) {
    view.parent[in_parent(view, at)] = value;
  }

  template <class View>
  static auto in_parent(const View& view, const auto& at) {
    core::Index position = 0;
    for (std::size_t r = 0; r != View::rank(); ++r) position = position * view.extent(r) + at[r];
    core::Indices<decltype(view.parent)::rank()> found;
    for (std::size_t r = view.parent.rank() - 1; r != 0; --r) {
      found[r] = position % view.parent.extent(r);
      position /= view.parent.extent(r);
    }
    found[0] = position;
    return found;
  }
};

template <class Triple, class Parent>
auto reinterpret_lazily(const Parent& parent) {
  auto extents = parent.extents();
  extents[Parent::rank() - 1] /= 3;
  return LazyView<Triple, Parent::rank(), Parent, ByComponent>{parent, extents};
}

template <class Parent, std::size_t Rank>
auto reshape_lazily(const Parent& parent, const core::Extents<Rank>& extents) {
  return LazyView<typename Parent::value_type, Rank, Parent, ByPosition>{parent, extents};
}

}  // namespace tare::cases::faults
