#include "tare/suite/barrier.hpp"

long sum_up_to(long count) {
  long sum = 0;
  for (long i = 0; i != count; ++i) sum += tare::suite::opaque(i);
  return sum;
}
