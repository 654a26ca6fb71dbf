# CMake before 3.25.2 does not know that nvcc speaks C++20. Cached, to reach a parent project too.
if(CMAKE_CUDA_COMPILER_LOADED AND NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
endif()

# tare_add_gpu_suite(<target> SOURCES <file.cu>... [LIBRARIES <library>...])
#
# Adds a suite that also offers each kernel's registers, stack, spills and widest store as a case.
# The sources are compiled in the object library <target>_kernels.
function(tare_add_gpu_suite target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  set(objects ${target}_kernels)
  add_library(${objects} OBJECT ${arg_SOURCES})
  target_link_libraries(${objects} PRIVATE tare::gpu_suite ${arg_LIBRARIES})
  set_target_properties(${objects} PROPERTIES
    CUDA_STANDARD 20
    CUDA_COMPILER_LAUNCHER ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/keep_kernels.sh)

  string(REGEX MATCH "^[0-9]+[.][0-9]+" release ${CMAKE_CUDA_COMPILER_VERSION})
  set(records ${CMAKE_CURRENT_BINARY_DIR}/${target}_records.cpp)
  add_custom_command(OUTPUT ${records}
    COMMAND tare::record_kernels ${records} "nvcc ${release}"
      "$<FILTER:$<TARGET_OBJECTS:${objects}>,INCLUDE,\\.cu\\.o$>"
    DEPENDS tare::record_kernels ${objects} $<TARGET_OBJECTS:${objects}>
    COMMAND_EXPAND_LISTS VERBATIM)

  add_executable(${target} ${records} $<TARGET_OBJECTS:${objects}>)
  target_link_libraries(${target} PRIVATE tare::gpu_suite ${arg_LIBRARIES})
endfunction()
