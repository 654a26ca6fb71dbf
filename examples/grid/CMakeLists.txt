cmake_minimum_required(VERSION 3.25)
project(grid LANGUAGES CXX)

find_package(benchmark REQUIRED)
add_executable(bench bench.cpp)
target_link_libraries(bench PRIVATE benchmark::benchmark)
target_compile_features(bench PRIVATE cxx_std_17)
