cmake_minimum_required(VERSION 3.25)
project(tare VERSION 0.3.0 LANGUAGES CXX
  DESCRIPTION "Performance-regression harness whose verdict holds on a noisy machine")

set(cuda_wanted OFF)
if(PROJECT_IS_TOP_LEVEL OR CMAKE_CUDA_COMPILER_LOADED)
  set(cuda_wanted ON)
endif()
option(TARE_CUDA "Build the GPU suites if nvcc is found" ${cuda_wanted})
option(TARE_TESTS "Build the tests" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # For libraries that are not the system's.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow>")

find_package(benchmark 1.7 REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
# Boost.Regex is header-only from 1.76. The shared library before that would load all of ICU.
if(Boost_VERSION VERSION_LESS 1.76)
  set(Boost_USE_STATIC_LIBS ON)
  find_package(Boost REQUIRED CONFIG COMPONENTS regex)
  set(regex_library Boost::regex)
endif()
find_package(CLI11 2.1 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
# Not every system ships a CMake package or a pkg-config file for these two.
find_path(TARE_ZYDIS_HEADERS Zydis/Zydis.h REQUIRED)
find_library(TARE_ZYDIS Zydis REQUIRED)
find_path(TARE_LIBELF_HEADERS gelf.h REQUIRED)
find_library(TARE_LIBELF elf REQUIRED)

include(GNUInstallDirs)
include(cmake/build_flags.cmake)
include(cmake/cuda_toolkit.cmake)

if(TARE_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  tare_find_cuda_toolkit(12 QUIET)
endif()
if(TARE_CUDA AND CMAKE_CUDA_COMPILER AND TARGET CUDA::cupti)
  set(TARE_HAS_CUDA ON)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # The driver compiles PTX for any later card, so that of the oldest serves those in between.
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-arch OUTPUT_VARIABLE supported)
    string(REGEX MATCH [0-9]+ oldest "${supported}")
    set(CMAKE_CUDA_ARCHITECTURES "${oldest}-virtual;75-real;80-real;90" CACHE STRING "Every card")
  endif()
  enable_language(CUDA)
  set(CMAKE_CUDA_STANDARD 20)
  include(cmake/gpu_suite.cmake)
elseif(PROJECT_IS_TOP_LEVEL)
  message(NOTICE "No nvcc 12 or later with CUPTI, or TARE_CUDA is off: leaving out the gpu and gpu-sweep suites, "
    "the kernel gate and tare::gpu_suite.")
  file(REMOVE ${PROJECT_BINARY_DIR}/suites/gpu ${PROJECT_BINARY_DIR}/suites/gpu-sweep)
endif()

add_subdirectory(core)
add_subdirectory(harness)
add_subdirectory(cases)

if(TARE_TESTS)
  enable_testing()
  find_package(OpenMP COMPONENTS CXX)
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()

add_subdirectory(packaging)
