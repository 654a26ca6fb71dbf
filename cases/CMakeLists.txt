# The families and their kernels, as templates over an adapter.
add_library(tare_cases INTERFACE)
add_library(tare::cases ALIAS tare_cases)
set_target_properties(tare_cases PROPERTIES EXPORT_NAME cases)
target_include_directories(tare_cases INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tare>)
target_link_libraries(tare_cases INTERFACE tare::suite)
install(TARGETS tare_cases EXPORT tare)
install(DIRECTORY ../cases ../kernels DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tare
  FILES_MATCHING PATTERN "*.hpp" PATTERN "*.cuh" PATTERN suites EXCLUDE)

include(${PROJECT_SOURCE_DIR}/cmake/array_suites.cmake)

option(TARE_SUITES "Build the shipped suites" ${PROJECT_IS_TOP_LEVEL})
if(NOT TARE_SUITES)
  return()
endif()

tare_add_array_suites(core LIBRARIES tare::core
  HEADER adapters/core.hpp ADAPTER tare::cases::Core)
tare_add_array_suites(faulty LIBRARIES tare::core Boost::headers
  HEADER adapters/faulty.hpp ADAPTER tare::cases::Faulty)
set(installed suite_core suite_faulty)

if(TARE_HAS_CUDA)
  tare_add_gpu_suite(suite_gpu SOURCES suites/gpu.cu LIBRARIES tare::cases tare::core)
  set_target_properties(suite_gpu PROPERTIES
    OUTPUT_NAME gpu RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/suites)
  list(APPEND installed suite_gpu)
  add_executable(suite_gpu_sweep suites/gpu_sweep.cu)
  target_link_libraries(suite_gpu_sweep PRIVATE tare::gpu_suite tare::cases tare::core)
  set_target_properties(suite_gpu_sweep PROPERTIES
    OUTPUT_NAME gpu-sweep RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/suites)
endif()
install(TARGETS ${installed} RUNTIME DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/tare/suites)

option(TARE_LIBRARIES "Also build the suites for other array libraries" OFF)
if(TARE_LIBRARIES)
  include(libraries.cmake)
endif()

get_directory_property(suites BUILDSYSTEM_TARGETS)
add_custom_target(suites)
add_dependencies(suites ${suites})
