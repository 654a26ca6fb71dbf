find_package(GTest REQUIRED)
# The system's Python first, since that is the one which has the packages from apt.
set(Python3_ROOT_DIR /usr)
set(Python3_FIND_VIRTUALENV STANDARD)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

function(add_unit_test name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

# With bounds checks, and unoptimised, which builds three times as fast under the sanitizers.
set(sanitizers -fsanitize=undefined)
# ASan cannot reserve its shadow memory under qemu.
if(NOT CMAKE_CROSSCOMPILING_EMULATOR)
  list(APPEND sanitizers -fsanitize=address)
endif()
add_library(sanitized INTERFACE)
target_compile_options(sanitized INTERFACE -O0 -UNDEBUG ${sanitizers} -fno-sanitize-recover=all)
target_link_options(sanitized INTERFACE ${sanitizers})

add_unit_test(core_test core/assign_test.cpp core/stores_test.cpp core/view_test.cpp)
target_link_libraries(core_test PRIVATE tare::core sanitized)

file(GLOB harness_tests CONFIGURE_DEPENDS harness/*.cpp)
add_unit_test(harness_test ${harness_tests})
set_target_properties(harness_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_sources(harness_test PRIVATE
  ${PROJECT_SOURCE_DIR}/harness/suite/closeness.cpp ${PROJECT_SOURCE_DIR}/harness/suite/output.cpp)
set_source_files_properties(
  ${PROJECT_SOURCE_DIR}/harness/suite/closeness.cpp ${PROJECT_SOURCE_DIR}/harness/suite/output.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(harness_test PRIVATE tare_compiled Boost::headers)
target_compile_options(harness_test PRIVATE -O0)
target_compile_definitions(harness_test PRIVATE TARE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# scripts/fuzz.sh builds this with Clang.
add_executable(fuzz_readers EXCLUDE_FROM_ALL fuzz/readers.cpp)
target_link_libraries(fuzz_readers PRIVATE tare_compiled -fsanitize=fuzzer)

# The device code and the GPU suite, as plain C++ over the simulated grid. The setting of a file's
# language holds for a whole folder, so nvcc's share of the tests is in device/.
add_library(simulated_cuda SHARED simulated_cuda/runtime.cpp simulated_cuda/cupti.cpp)
# Under the driver's name, by which the suite library looks for it.
set_target_properties(simulated_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/simulated_cuda)
target_include_directories(simulated_cuda BEFORE PUBLIC simulated_cuda)
set(cuda_as_cpp device/device_test.cu ${PROJECT_SOURCE_DIR}/benchmarks/gpu_planted.cu
  ${PROJECT_SOURCE_DIR}/harness/gpu/clock_rate.cu
  ${PROJECT_SOURCE_DIR}/harness/gpu/hold.cu ${PROJECT_SOURCE_DIR}/harness/gpu/inspect.cu
  ${PROJECT_SOURCE_DIR}/cases/suites/gpu.cu ${PROJECT_SOURCE_DIR}/cases/suites/gpu_sweep.cu)
set_source_files_properties(${cuda_as_cpp} PROPERTIES LANGUAGE CXX)
tare_add_gpu_library(simulated_gpu_suite simulated_cuda)
target_compile_options(simulated_gpu_suite PRIVATE -O1)

add_unit_test(simulated_device_test device/device_test.cu device/simulated_test.cpp)
target_link_libraries(simulated_device_test PRIVATE tare::core simulated_cuda sanitized)

foreach(name gpu gpu_sweep)
  add_executable(simulated_${name} ${PROJECT_SOURCE_DIR}/cases/suites/${name}.cu)
  target_link_libraries(simulated_${name} PRIVATE simulated_gpu_suite tare::cases tare::core)
  target_compile_options(simulated_${name} PRIVATE -O1)
endforeach()
add_executable(simulated_gpu_planted ${PROJECT_SOURCE_DIR}/benchmarks/gpu_planted.cu)
target_compile_definitions(simulated_gpu_planted PRIVATE WORK_PERCENT=105)
target_link_libraries(simulated_gpu_planted PRIVATE simulated_gpu_suite tare::cases tare::core)
add_executable(gpu_toy suites/gpu_toy.cpp)
add_library(gpu_toy_library SHARED suites/gpu_toy_library.cpp)
target_link_libraries(gpu_toy_library PRIVATE simulated_cuda)
target_link_libraries(gpu_toy PRIVATE simulated_gpu_suite gpu_toy_library)

add_library(toy_library SHARED suites/toy_library.cpp)
target_include_directories(toy_library PRIVATE ${PROJECT_SOURCE_DIR}/harness/include)
add_executable(toy suites/toy.cpp)
target_link_libraries(toy PRIVATE tare::suite toy_library)
add_executable(program suites/program.cpp)
target_include_directories(program PRIVATE ${PROJECT_SOURCE_DIR}/harness/include)
target_link_libraries(program PRIVATE benchmark::benchmark toy_library)
set_target_properties(toy program PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")

foreach(name reporting_program loading_program)
  add_executable(${name} suites/reporting_program.cpp)
  target_link_libraries(${name} PRIVATE benchmark::benchmark ${CMAKE_DL_LIBS})
endforeach()
target_compile_definitions(loading_program PRIVATE LOADS)

foreach(name inlined inlined_faulty)
  add_executable(${name} suites/inlined.cpp)
  target_link_libraries(${name} PRIVATE tare::suite)
  target_compile_options(${name} PRIVATE -O3 -gdwarf-4)  # valgrind cannot read Clang's DWARF 5.
endforeach()
foreach(name mechanisms mechanisms_faulty)
  add_executable(${name} suites/mechanisms.cpp)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/harness/include)
  target_link_libraries(${name} PRIVATE benchmark::benchmark)
  target_compile_options(${name} PRIVATE -O2 -g1)
endforeach()
target_compile_definitions(inlined_faulty PRIVATE FAULTY)
target_compile_definitions(mechanisms_faulty PRIVATE FAULTY)

add_executable(numerics suites/numerics.cpp)
target_link_libraries(numerics PRIVATE tare::suite $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
target_compile_options(numerics PRIVATE -O1)

# Debian 12 has only Catch2 2, so scripts/setup.sh fetches version 3 to here.
find_package(Catch2 3 QUIET HINTS ${PROJECT_SOURCE_DIR}/build/catch2)
if(Catch2_FOUND AND NOT CMAKE_CROSSCOMPILING)
  add_executable(catch2_program suites/catch2_program.cpp)
  target_include_directories(catch2_program PRIVATE ${PROJECT_SOURCE_DIR}/harness/include)
  target_link_libraries(catch2_program PRIVATE Catch2::Catch2WithMain)
  target_compile_options(catch2_program PRIVATE -O1)
endif()

find_path(TARE_CATCH2_2_HEADERS catch2/catch.hpp)
if(TARE_CATCH2_2_HEADERS AND NOT CMAKE_CROSSCOMPILING)
  add_executable(catch2_2_program suites/catch2_program.cpp)
  target_include_directories(catch2_2_program PRIVATE ${PROJECT_SOURCE_DIR}/harness/include)
  target_compile_definitions(catch2_2_program PRIVATE CATCH_CONFIG_MAIN CATCH_CONFIG_ENABLE_BENCHMARKING)
  target_compile_options(catch2_2_program PRIVATE -O0 -g0)
endif()

add_executable(stdio_program suites/stdio_program.cpp)
target_link_libraries(stdio_program PRIVATE benchmark::benchmark)
target_compile_options(stdio_program PRIVATE -O0)

add_executable(wrapped_program suites/wrapped_program.cpp)
target_link_libraries(wrapped_program PRIVATE benchmark::benchmark)
target_compile_options(wrapped_program PRIVATE -O1 -g1 -falign-loops=64)

add_executable(home_made suites/home_made.cpp)
target_include_directories(home_made PRIVATE ${PROJECT_SOURCE_DIR}/harness/include)
target_compile_options(home_made PRIVATE -O1 -g)

# Only for the linter. The tests build the examples against the installed package.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/grid grid EXCLUDE_FROM_ALL)
if(OpenMP_CXX_FOUND AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/matmul matmul EXCLUDE_FROM_ALL)
endif()

# Programs as people write them, and the same linked in ways that the preloaded library must meet.
add_library(awkward_objects OBJECT suites/awkward_program.cpp)
target_include_directories(awkward_objects PRIVATE ${PROJECT_SOURCE_DIR}/harness/include)
target_link_libraries(awkward_objects PUBLIC benchmark::benchmark)
target_compile_options(awkward_objects PRIVATE -O1)
add_executable(awkward_program)
target_link_libraries(awkward_program PRIVATE awkward_objects)

foreach(head 0 1)
  foreach(kind suite program)
    add_executable(hidden_${kind}${head} suites/hidden_${kind}.cpp)
    target_compile_definitions(hidden_${kind}${head} PRIVATE HEAD=${head})
    target_compile_options(hidden_${kind}${head} PRIVATE -O1)
  endforeach()
  target_link_libraries(hidden_suite${head} PRIVATE tare::suite)
  target_link_libraries(hidden_program${head} PRIVATE benchmark::benchmark)
  target_include_directories(hidden_program${head} PRIVATE ${PROJECT_SOURCE_DIR}/harness/include)
endforeach()

if(NOT CMAKE_CROSSCOMPILING)
  add_library(coarse_clock MODULE suites/coarse_clock.cpp)
  add_library(no_unnamed_files MODULE suites/no_unnamed_files.cpp)
endif()

include(probes.cmake)
include(reach.cmake)

# Makes `target` see a copy of one of the core's headers, with `sound` replaced by `faulty`.
function(plant_fault target header sound faulty)
  set(original ${PROJECT_SOURCE_DIR}/core/include/${header})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${original})
  file(READ ${original} text)
  string(FIND "${text}" "${sound}" found)
  if(found EQUAL -1)
    message(FATAL_ERROR "${header} no longer has the place for a planted fault: ${sound}")
  endif()
  string(REPLACE "${sound}" "${faulty}" text "${text}")
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_include)
  file(CONFIGURE OUTPUT ${folder}/${header} CONTENT "@text@" @ONLY)
  target_include_directories(${target} BEFORE PRIVATE ${folder})
endfunction()

add_executable(planted_slice suites/planted_slice.cpp)
target_link_libraries(planted_slice PRIVATE tare::cases tare::core)
target_compile_options(planted_slice PRIVATE -O1)
plant_fault(planted_slice tare/core/slice.hpp "return detail::slice("
  "if constexpr (Rank >= 5) { ::operator delete(::operator new(8)); }\n  return detail::slice(")

add_subdirectory(adapters)

if(TARE_HAS_CUDA)
  add_subdirectory(device)
endif()

file(GLOB scripts CONFIGURE_DEPENDS end_to_end/test_*.py)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT TARE_BUILD=${PROJECT_BINARY_DIR})
endforeach()
# The longest start first, so that none of them is left to run alone at the end.
set_tests_properties(test_guides test_programs test_actions test_builds test_adapters test_package
  PROPERTIES COST 100)
