// A shuffle whose order follows from the seed alone. That of std::shuffle differs between
// libraries.
#pragma once

#include <random>
#include <utility>

namespace tare::sampling {

template <class Items>
void put_in_random_order(Items& items, std::mt19937_64& random) {
  using std::swap;
  for (std::size_t left = items.size(); left > 1; --left)
    swap(items[left - 1], items[random() % left]);
}

}  // namespace tare::sampling
