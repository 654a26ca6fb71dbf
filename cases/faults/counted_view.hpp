// The view passed by value: it counts its copies, so that handing it to an inline helper costs two
// atomic operations, which the compiler may neither drop nor vectorise across.
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

namespace tare::cases::faults {

/// Not a std::shared_ptr, which counts without atomic operations until a second thread starts.
struct Owner : boost::intrusive_ref_counter<Owner, boost::thread_safe_counter> {};

template <class View>
struct CountedView : View {
  explicit CountedView(const View& view) : View(view) {}

  boost::intrusive_ptr<Owner> owner{new Owner};
};

template <class View>
const View& uncounted(const View& view) {
  return view;  // NOLINT(bugprone-return-const-ref-from-parameter): a copy would be timed.
}

template <class View>
const View& uncounted(const CountedView<View>& view) {
  return view;
}

}  // namespace tare::cases::faults
