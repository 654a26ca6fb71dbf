// An adapter's optional operations. Each function here calls the adapter's if that takes the very
// arguments of the case, and otherwise skips the case and says what it looked for. `stream` is
// given by the GPU families only.
//
// The tests are named concepts: with a requires-expression in the function's body, nvcc 13 left out
// kernels that the host code launches.
#pragma once

#include <string>
#include <tare/suite/stopwatch.hpp>
#include <type_traits>

#include "cases/adapter.hpp"

namespace tare::cases::offered {

/// The type of what a missing operation would have returned. No code that is given one ever runs.
struct Absent {};

template <class T>
concept Present = !std::same_as<std::remove_cvref_t<T>, Absent>;

[[noreturn]] inline Absent skip(const std::string& signature) {
  throw suite::Skip("the adapter has no static " + signature + " for this case");
}

template <class... Stream>
[[noreturn]] Absent skip_call(const std::string& name, const std::string& parameters) {
  skip(name + "(" + parameters + (sizeof...(Stream) == 0 ? ")" : ", cudaStream_t)"));
}

template <class A, Layout L, class T, std::size_t Rank>
concept Wraps = requires { typename ViewOf<A, L, T, Rank>; };

template <class A, Layout L, class T, std::size_t Rank>
TARE_FLATTEN auto wrap(T* data, const Shape<Rank>& extents, const Shape<Rank>& strides) {
  if constexpr (Wraps<A, L, T, Rank>) {
    return A::template wrap<L>(data, extents, strides);
  } else {
    constexpr std::array names = {"wrap<Layout::contiguous>", "wrap<Layout::column_major>",
                                  "wrap<Layout::strided>"};
    return skip_call(names[static_cast<std::size_t>(L)],
                     "T*, const Shape<Rank>& extents, const Shape<Rank>& strides");
  }
}

template <class A, Layout L, class T, std::size_t Rank>
using View = decltype(offered::wrap<A, L>(std::declval<T*>(), Shape<Rank>{}, Shape<Rank>{}));

template <class A, class T>
TARE_FLATTEN auto wrap_contiguous(T* data, Index count) {
  if constexpr (Wraps<A, Layout::contiguous, T, 1>) {
    return cases::wrap_contiguous<A>(data, count);
  } else {
    return offered::wrap<A, Layout::contiguous>(data, Shape<1>{count}, Shape<1>{1});
  }
}

template <class A, class V, std::size_t Rank>
concept Reshapes = Present<V> && requires(const V& view, const Shape<Rank>& extents) {
  A::reshape(view, extents);
};

template <class A, class V, std::size_t Rank>
TARE_FLATTEN auto reshape(const V& view, const Shape<Rank>& extents) {
  if constexpr (Reshapes<A, V, Rank>) {
    return A::reshape(view, extents);
  } else {
    return skip("reshape(const View&, const Shape<Rank>&)");
  }
}

template <class A, class To, class V>
concept Reinterprets = Present<V> && requires(const V& view) { A::template reinterpret<To>(view); };

template <class A, class To, class V>
TARE_FLATTEN auto reinterpret(const V& view) {
  if constexpr (Reinterprets<A, To, V>) {
    return A::template reinterpret<To>(view);
  } else {
    return skip("reinterpret<To>(const View&)");
  }
}

template <class A, class V, class T, class... Stream>
concept Fills = Present<V> && requires(const V& view, const T& value, Stream... stream) {
  A::fill(view, value, stream...);
};

template <class A, class V, class T, class... Stream>
TARE_FLATTEN void fill(const V& view, const T& value, Stream... stream) {
  if constexpr (Fills<A, V, T, Stream...>) {
    A::fill(view, value, stream...);
  } else {
    skip_call<Stream...>("fill", "const View&, const T& value");
  }
}

template <class A, class Views, class T, class... Stream>
concept FillsMany = Present<typename Views::value_type> &&
                    requires(const Views& views, const T& value, Stream... stream) {
                      A::fill_many(views, value, stream...);
                    };

template <class A, class Views, class T, class... Stream>
TARE_FLATTEN void fill_many(const Views& views, const T& value, Stream... stream) {
  if constexpr (FillsMany<A, Views, T, Stream...>) {
    A::fill_many(views, value, stream...);
  } else {
    skip_call<Stream...>("fill_many", "const std::vector<View>&, const T& value");
  }
}

template <class A, class Target, class Source, class... Stream>
concept Broadcasts = Present<Target> && Present<Source> &&
                     requires(const Target& target, const Source& source, Stream... stream) {
                       A::broadcast(target, source, stream...);
                     };

template <class A, class Target, class Source, class... Stream>
TARE_FLATTEN void broadcast(const Target& target, const Source& source, Stream... stream) {
  if constexpr (Broadcasts<A, Target, Source, Stream...>) {
    A::broadcast(target, source, stream...);
  } else {
    skip_call<Stream...>("broadcast", "const Target&, const Source&");
  }
}

template <class A, class T, class... Stream>
concept HasAllocate =
    requires(Index count, Stream... stream) { A::template allocate<T>(count, stream...); };

/// An array is of use only with a `view` of it.
template <class A, class T, class... Stream>
concept Allocates =
    requires(decltype(A::template allocate<T>(Index{}, std::declval<Stream>()...)) array) {
      A::data(A::view(array));
    };

template <class A, class T, class... Stream>
TARE_FLATTEN auto allocate([[maybe_unused]] Index count, [[maybe_unused]] Stream... stream) {
  if constexpr (Allocates<A, T, Stream...>) {
    return A::template allocate<T>(count, stream...);
  } else if constexpr (HasAllocate<A, T, Stream...>) {
    return skip("view(Array&)");
  } else {
    return skip_call<Stream...>("allocate<T>", "Index count");
  }
}

template <class A, class T, class... Stream>
using Array = decltype(offered::allocate<A, T>(0, std::declval<Stream>()...));

template <class A, class Owner>
TARE_FLATTEN auto view(Owner& array) {
  if constexpr (Present<Owner>) {
    return A::view(array);
  } else {
    return array;
  }
}

template <class A, class T, class Owner>
TARE_FLATTEN T* elements(Owner& array) {
  if constexpr (Present<Owner>) {
    return A::data(A::view(array));
  } else {
    skip("view(Array&)");
  }
}

template <class A, class Owner>
TARE_FLATTEN Index size(Owner& array) {
  if constexpr (Present<Owner>) {
    return A::extent(A::view(array), 0);
  } else {
    skip("view(Array&)");
  }
}

template <class A, class Owner, class... Stream>
concept Resizes = Present<Owner> && requires(Owner& array, Index count, Stream... stream) {
  A::resize(array, count, stream...);
};

template <class A, class Owner, class... Stream>
TARE_FLATTEN void resize(Owner& array, Index count, Stream... stream) {
  if constexpr (Resizes<A, Owner, Stream...>) {
    A::resize(array, count, stream...);
  } else {
    skip_call<Stream...>("resize", "Array&, Index count");
  }
}

/// An adapter without operations.
struct Nothing {};

namespace detail {

struct NamesCallable {
  int callable;
};
/// In here the name is ambiguous exactly if `A` has it too, with whatever signature.
template <class A>
struct CallableProbe : std::conditional_t<std::is_final_v<A>, Nothing, A>, NamesCallable {};

template <class A, class V, class... Indices>
concept Indexes = Present<V> && requires(const V& view, Indices... at) { A::at(view, at...); };

template <class A, class V, class... Specifiers>
concept Slices = Present<V> && requires(const V& view, Specifiers... specifiers) {
  { A::data(A::slice(view, specifiers...)) } -> std::convertible_to<const float*>;
};

template <class A, class V, Layout L, class... Specifiers>
concept SlicesWithShape =
    Slices<A, V, Specifiers...> && requires(const V& view, Specifiers... specifiers) {
      A::extent(A::slice(view, specifiers...), 0);
      requires L != Layout::strided || requires { A::stride(A::slice(view, specifiers...), 0); };
    };

/// From the slowest dimension on: `Indexed` indices, one `Next`, then whole dimensions.
template <std::size_t Position, std::size_t Indexed, class Next>
using Specifier = std::conditional_t<(Position < Indexed), Index,
                                     std::conditional_t<Position == Indexed, Next, kernels::All>>;

template <class A, class V, Layout L, class Dimensions>
struct Kernels;

template <class A, class V, Layout L, std::size_t... R>
struct Kernels<A, V, L, std::index_sequence<R...>> {
  static constexpr std::size_t rank = sizeof...(R);
  static constexpr bool rows =
      Slices<A, V, Specifier<kernels::dimension<L, rank>(R), rank - 1, kernels::All>...>;
  static constexpr bool blocks =
      SlicesWithShape<A, V, L, Specifier<kernels::dimension<L, rank>(R), 1, kernels::Between>...>;
  static constexpr bool elements = Indexes<A, V, Specifier<R, rank, void>...>;
};

}  // namespace detail

/// The function as the library would hold it. An adapter that does not say passes it as it is.
template <class A, class Signature, class Function>
TARE_FLATTEN auto callable(Function function) {
  if constexpr (requires { A::template callable<Signature>(function); }) {
    return A::template callable<Signature>(function);
  } else {
    if constexpr (!requires { &detail::CallableProbe<A>::callable; }) {
      skip("callable<Signature>(Function)");
    }
    return function;
  }
}

// Whether the adapter has what view_pointers, view_slices and the indexing kernels call.

template <class A, class V, Layout L, std::size_t Rank>
constexpr bool slices_rows = detail::Kernels<A, V, L, std::make_index_sequence<Rank>>::rows;

template <class A, class V, Layout L, std::size_t Rank>
constexpr bool slices_blocks = detail::Kernels<A, V, L, std::make_index_sequence<Rank>>::blocks;

template <class A, class V, std::size_t Rank>
constexpr bool indexes =
    detail::Kernels<A, V, Layout::contiguous, std::make_index_sequence<Rank>>::elements;

}  // namespace tare::cases::offered
