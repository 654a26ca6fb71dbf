cmake_minimum_required(VERSION 3.25)
project(tare VERSION 0.1.0 LANGUAGES CXX)

option(TARE_TESTS "Build the tests" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow>")

include(GNUInstallDirs)
include(cmake/build_flags.cmake)

add_subdirectory(core)
add_subdirectory(harness)
add_subdirectory(cases)

if(TARE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tare)
install(EXPORT tare NAMESPACE tare:: FILE tare-targets.cmake DESTINATION ${package_dir})
install(DIRECTORY cmake/ DESTINATION ${package_dir} USE_SOURCE_PERMISSIONS)
