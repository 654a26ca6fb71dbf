# The families and their kernels, as templates over an adapter.
add_library(tare_cases INTERFACE)
add_library(tare::cases ALIAS tare_cases)
set_target_properties(tare_cases PROPERTIES EXPORT_NAME cases)
target_include_directories(tare_cases INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tare>)
target_link_libraries(tare_cases INTERFACE tare::suite Boost::headers)
install(TARGETS tare_cases EXPORT tare)
install(DIRECTORY ../cases ../kernels DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tare
  FILES_MATCHING PATTERN "*.hpp" PATTERN "*.cuh" PATTERN suites EXCLUDE)

add_custom_target(suites)

function(ship_suite target name)
  target_link_libraries(${target} PRIVATE tare::cases tare::core)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/suites)
  add_dependencies(suites ${target})
endfunction()

add_executable(suite_core suites/core.cpp)
ship_suite(suite_core core)

if(TARE_HAS_CUDA)
  tare_add_gpu_suite(suite_gpu SOURCES suites/gpu.cu LIBRARIES tare::cases tare::core)
  ship_suite(suite_gpu gpu)

  add_executable(suite_gpu_sweep suites/gpu_sweep.cu)
  target_link_libraries(suite_gpu_sweep PRIVATE tare::gpu_suite)
  ship_suite(suite_gpu_sweep gpu-sweep)
endif()
