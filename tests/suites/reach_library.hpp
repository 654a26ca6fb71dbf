// The shared library of reach_program.cpp.
#pragma once

#include <array>
#include <string>

/// The compiler assumes nothing about such a function where it is called.
#ifdef __clang__
#define APART __attribute__((noinline, weak))
#else
#define APART __attribute__((noipa))
#endif

long changed_in_library();
long same_in_library();
alignas(256) extern const std::array<long, 2> library_table;

std::string beside_program(const char* name);
