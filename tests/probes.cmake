# One suite, linked in the ways that users link theirs, for end_to_end/test_linking.py.
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return()
endif()

add_library(probe_objects OBJECT suites/probe.cpp ${PROJECT_SOURCE_DIR}/harness/suite/main.cpp)
target_link_libraries(probe_objects PRIVATE tare::suite)
add_library(probe_library_objects OBJECT suites/probe_library.cpp suites/toy_library.cpp)
target_include_directories(probe_library_objects PRIVATE ${PROJECT_SOURCE_DIR}/harness/include)
target_compile_options(probe_objects PRIVATE -O1)
set_target_properties(probe_objects probe_library_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)

# The executable gets OPTIONS, and both it and its library get BOTH.
function(add_probe name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "BOTH;OPTIONS")
  add_library(probe_${name}_library SHARED $<TARGET_OBJECTS:probe_library_objects>)
  target_link_options(probe_${name}_library PRIVATE ${arg_BOTH})
  add_executable(probe_${name} $<TARGET_OBJECTS:probe_objects>)
  target_link_options(probe_${name} PRIVATE ${arg_BOTH} ${arg_OPTIONS})
  target_link_libraries(probe_${name} PRIVATE
    $<TARGET_FILE:tare_suite> benchmark::benchmark fmt::fmt probe_${name}_library)
  add_dependencies(probe_${name} tare_suite)
  set_target_properties(probe_${name} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
endfunction()

add_probe(plain OPTIONS -pie)
add_probe(packed BOTH -s LINKER:-z,now,-z,pack-relative-relocs,--disable-new-dtags OPTIONS -pie)
add_probe(fixed OPTIONS -no-pie LINKER:--enable-new-dtags)
add_probe(asan OPTIONS -fsanitize=address)
add_executable(awkward_asan)
target_link_libraries(awkward_asan PRIVATE awkward_objects -fsanitize=address)
foreach(allocator jemalloc tcmalloc_minimal)
  find_library(${allocator}_library ${allocator} PATHS /usr/lib/x86_64-linux-gnu)
  if(${allocator}_library)
    # As a library, it would put the system's libstdc++ before that of a newer compiler.
    add_probe(${allocator} OPTIONS LINKER:--no-as-needed ${${allocator}_library})
  endif()
endforeach()

add_executable(static_program suites/static_program.cpp)
target_include_directories(static_program PRIVATE
  ${PROJECT_SOURCE_DIR}/harness ${PROJECT_SOURCE_DIR}/harness/include)
target_link_libraries(static_program PRIVATE $<TARGET_FILE:tare_suite> -static)
add_dependencies(static_program tare_suite)
add_test(NAME static_program COMMAND static_program)
