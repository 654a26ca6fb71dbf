cmake_minimum_required(VERSION 3.25)
project(tare_core VERSION 0.1.0 LANGUAGES CXX)

include(GNUInstallDirs)

add_library(tare_core INTERFACE)
add_library(tare::core ALIAS tare_core)
set_target_properties(tare_core PROPERTIES EXPORT_NAME core)
target_compile_features(tare_core INTERFACE cxx_std_20)
target_include_directories(tare_core INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

install(DIRECTORY include/ TYPE INCLUDE)
install(TARGETS tare_core EXPORT tare_core)
install(EXPORT tare_core NAMESPACE tare:: FILE tare_core-config.cmake
  DESTINATION ${CMAKE_INSTALL_DATADIR}/cmake/tare_core)
