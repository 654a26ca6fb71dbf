// The loops of threaded.hpp as a suite. It declares nothing about threads.
#include <tare/suite.hpp>

#include "threaded.hpp"

namespace {

using namespace tare::suite;

struct Plain : threaded::Job {
  explicit Plain(const Point& point) : Job(point.number("n")) {}

  void reset() { data.assign(data.size(), 0); }
  Output output() const { return Output().elements("data", data); }
};

template <bool Spins>
struct Pooled : Plain {
  using Plain::Plain;

  threaded::Pool pool{Spins};
};

template <class Fixture>
Family<Fixture> with_reference(Suite& suite, const char* name) {
  return suite.family<Fixture>(name)
      .axis(sizes("n", threaded::sizes))
      .reference("serial", [](Fixture& f) { f.by_one_thread(); });
}

}  // namespace

void tare::suite::declare(Suite& suite) {
  const auto by_pool = [](auto& f) { f.by_pool(f.pool); };
  with_reference<Plain>(suite, "openmp").variant("threaded", [](Plain& f) { f.by_openmp(); });
  with_reference<Pooled<false>>(suite, "sleeping-pool").variant("threaded", by_pool);
  with_reference<Pooled<true>>(suite, "spinning-pool").variant("threaded", by_pool);
}
