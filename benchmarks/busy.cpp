// A command that computes for as many steps as its argument says.
#include <cstdlib>

int main(int argc, char** argv) {
  unsigned long x = 1;
  for (long steps = argc > 1 ? std::atol(argv[1]) : 0; steps > 0; --steps) {
    x = x * x + 1;
    asm volatile("" : "+r"(x));
  }
}
