# tare_add_array_suites(<name> HEADER <file> [ADAPTER <type>]
#                       [DEVICE_ADAPTER <type> [DEVICE_HEADER <file>] [GPU_NAME <name>]]
#                       [LIBRARIES <library>...])
#
# Builds the shipped families for one array library, into the calling project's suites/ folder:
# the CPU suite <name> from ADAPTER, and where CUDA is enabled the GPU suite <name>-gpu from
# DEVICE_ADAPTER. A suite's target is its name after `suite_`.
function(tare_add_array_suites name)
  cmake_parse_arguments(PARSE_ARGV 1 arg ""
    "HEADER;ADAPTER;DEVICE_HEADER;DEVICE_ADAPTER;GPU_NAME" "LIBRARIES")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "tare_add_array_suites(${name}): unknown, or without a value: "
      "${arg_UNPARSED_ARGUMENTS} ${arg_KEYWORDS_MISSING_VALUES}")
  endif()
  if(NOT DEFINED arg_HEADER OR NOT (DEFINED arg_ADAPTER OR DEFINED arg_DEVICE_ADAPTER))
    message(FATAL_ERROR
      "tare_add_array_suites(${name}) needs HEADER, and ADAPTER or DEVICE_ADAPTER or both")
  endif()
  if(NOT DEFINED arg_DEVICE_HEADER)
    set(arg_DEVICE_HEADER ${arg_HEADER})
  endif()
  if(NOT DEFINED arg_GPU_NAME)
    set(arg_GPU_NAME ${name}-gpu)
  endif()

  set(suites)
  if(DEFINED arg_ADAPTER)
    _tare_write_suite(source suite_${name}.cpp cpu "${arg_HEADER}" "${arg_ADAPTER}")
    add_executable(suite_${name} ${source})
    target_link_libraries(suite_${name} PRIVATE tare::cases ${arg_LIBRARIES})
    # Line tables, by which causes name their source. They change no code. Older releases of
    # valgrind cannot read Clang's DWARF 5.
    target_compile_options(suite_${name} PRIVATE "$<$<CONFIG:Release,MinSizeRel>:-gdwarf-4;-g1>")
    list(APPEND suites ${name})
  endif()
  if(DEFINED arg_DEVICE_ADAPTER AND CMAKE_CUDA_COMPILER_LOADED AND COMMAND tare_add_gpu_suite
      AND TARGET tare::gpu_suite)
    _tare_write_suite(source suite_${arg_GPU_NAME}.cu gpu
      "${arg_DEVICE_HEADER}" "${arg_DEVICE_ADAPTER}")
    tare_add_gpu_suite(suite_${arg_GPU_NAME}
      SOURCES ${source} LIBRARIES tare::cases ${arg_LIBRARIES})
    list(APPEND suites ${arg_GPU_NAME})
  elseif(DEFINED arg_DEVICE_ADAPTER)
    message(STATUS "Leaving out the suite ${arg_GPU_NAME}: it needs CUDA enabled before tare is "
      "found or added, and a tare that was built with nvcc")
  endif()

  foreach(suite IN LISTS suites)
    set_target_properties(suite_${suite} PROPERTIES
      OUTPUT_NAME ${suite} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/suites)
  endforeach()
endfunction()

# Writes a suite's one source, and sets `result` to its path. `kind` is cpu or gpu.
function(_tare_write_suite result file kind header adapter)
  cmake_path(ABSOLUTE_PATH header NORMALIZE)
  if(NOT EXISTS "${header}")
    message(FATAL_ERROR "tare_add_array_suites: there is no header ${header}")
  endif()
  set(${result} ${CMAKE_CURRENT_BINARY_DIR}/${file} PARENT_SCOPE)
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${file} @ONLY CONTENT [[
#include "@header@"
#include "cases/families/@kind@.hpp"

using TareSuiteAdapter = @adapter@;

void tare::suite::declare(Suite& suite) { cases::declare_@kind@_families<TareSuiteAdapter>(suite); }
]])
endfunction()
