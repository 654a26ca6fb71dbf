#include "steps.hpp"

long tare::hard::take_steps_in_library(bool slow_if_odd) {
  return take_steps_at(reinterpret_cast<const void*>(&take_steps_in_library), slow_if_odd);
}
