// Has each kind of table that holds addresses: virtual functions, thread-local data, a constructor,
// a function that is chosen when it loads, lazy calls, and unwinding.
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace {

struct Shape {
  virtual ~Shape() = default;
  virtual int corners() const = 0;
};

struct Square : Shape {
  int corners() const override { return 4; }
};

const std::unique_ptr<Shape> shape = std::make_unique<Square>();

int one() { return 1; }

}  // namespace

thread_local int counter = 5;

extern "C" decltype(&one) choose_one() { return one; }
int chosen_one() __attribute__((ifunc("choose_one")));

const void* place_of_library() { return reinterpret_cast<const void*>(&one); }

/// Throws std::out_of_range if all is well.
int use_everything_in_library() {
  int seen = 0;
  std::thread([&] { seen = ++counter + shape->corners() + chosen_one(); }).join();
  return std::vector<int>(20).at(seen == 11 ? 20 : 0);
}
