// The unspecialised callable: the code that is handed a function is compiled once for all of them.
// It calls through a pointer, and the result, whose type it does not know, comes back in a box.
#pragma once

#include <functional>
#include <memory>

namespace tare::cases::faults {

struct Box {
  virtual ~Box() = default;
};

template <class T>
struct BoxOf final : Box {
  explicit BoxOf(T contents) : value(contents) {}

  T value;
};

template <class Signature>
class BoxedCallable;

template <class Result, class Argument>
class BoxedCallable<Result(Argument)> {
 public:
  template <class Function>
  explicit BoxedCallable(Function function)
      : call_([function](Argument argument) -> std::unique_ptr<Box> {
          return std::make_unique<BoxOf<Result>>(function(argument));
        }) {}

  Result operator()(Argument argument) const {
    return static_cast<const BoxOf<Result>&>(*call_(argument)).value;
  }

 private:
  std::function<std::unique_ptr<Box>(Argument)> call_;
};

}  // namespace tare::cases::faults
