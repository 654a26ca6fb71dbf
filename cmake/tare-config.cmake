include(CMakeFindDependencyMacro)
# The archive and the wheel bring a Google Benchmark, for a system that has none.
find_dependency(benchmark PATHS ${CMAKE_CURRENT_LIST_DIR}/../../tare/benchmark)
find_dependency(tare_core)

if(NOT TARGET tare::suite)
  include(${CMAKE_CURRENT_LIST_DIR}/tare-targets.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/build_flags.cmake)
  tare_record_build_flags(tare::suite 1)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/array_suites.cmake)

if(CMAKE_CUDA_COMPILER_LOADED)
  include(${CMAKE_CURRENT_LIST_DIR}/cuda_toolkit.cmake)
  tare_find_cuda_toolkit(QUIET)
  if(NOT TARGET CUDA::cupti)
    set(tare_FOUND FALSE)
    set(tare_NOT_FOUND_MESSAGE "The project has enabled CUDA, but the CUDA toolkit was not found, or lacks CUPTI.")
    return()
  endif()
  include(${CMAKE_CURRENT_LIST_DIR}/gpu_suite.cmake)
endif()
