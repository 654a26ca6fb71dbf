// Compiled as part of each suite, so that the compiler and the flags named here are the suite's.
#include "tare/suite.hpp"

#define TARE_TEXT(x) #x
#define TARE_NUMBER(x) TARE_TEXT(x)

int main(int argc, char** argv) {
#ifdef __clang__
  const char* compiler = "clang " TARE_NUMBER(__clang_major__);
#else
  const char* compiler = "gcc " TARE_NUMBER(__GNUC__);
#endif
  return tare::suite::serve(argc, argv, compiler, TARE_BUILD_FLAGS);
}
