# Builds of one program that differ in known ways, each in a folder of reach/.
function(add_reach_build name ways start stamp)
  add_library(reach_${name}_library SHARED suites/reach_library.cpp)
  add_executable(reach_${name} suites/reach_program.cpp)
  target_compile_definitions(reach_${name}_library PUBLIC
    WAYS_DIFFER=${ways} START_DIFFERS=${start} STAMP_DIFFERS=${stamp})
  target_compile_options(reach_${name}_library PUBLIC -O2 -g1)
  target_link_libraries(reach_${name} PRIVATE reach_${name}_library benchmark::benchmark ${CMAKE_DL_LIBS})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/reach/${name})
  set_target_properties(reach_${name} reach_${name}_library PROPERTIES OUTPUT_NAME reach
    RUNTIME_OUTPUT_DIRECTORY ${folder} LIBRARY_OUTPUT_DIRECTORY ${folder}
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
endfunction()

add_reach_build(base 0 0 0)
add_reach_build(ways 1 0 1)
add_reach_build(start 0 1 0)
add_reach_build(device 0 2 0)
