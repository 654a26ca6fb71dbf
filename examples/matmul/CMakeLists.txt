cmake_minimum_required(VERSION 3.25)
project(matmul LANGUAGES CXX)

find_package(OpenMP REQUIRED)
add_library(matmul INTERFACE)
target_compile_features(matmul INTERFACE cxx_std_20)
target_link_libraries(matmul INTERFACE OpenMP::OpenMP_CXX)

# tare looks for suites in this folder of a build.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/suites)

if(NOT TARGET tare::suite)
  find_package(tare REQUIRED)
endif()
add_executable(matmul-suite suite.cpp)
target_link_libraries(matmul-suite PRIVATE matmul tare::suite)

find_package(Catch2 3 QUIET)
if(Catch2_FOUND)
  add_executable(matmul-tests catch2_tests.cpp)
  target_link_libraries(matmul-tests PRIVATE matmul Catch2::Catch2WithMain)
endif()
