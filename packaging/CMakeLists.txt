# What is installed beside the targets, and the Debian package.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tare)
write_basic_package_version_file(tare-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT tare NAMESPACE tare:: FILE tare-targets.cmake DESTINATION ${package_dir})
install(DIRECTORY ../cmake/ DESTINATION ${package_dir} USE_SOURCE_PERMISSIONS)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tare-config-version.cmake DESTINATION ${package_dir})

add_custom_command(OUTPUT tare.1
  COMMAND ${CMAKE_COMMAND} -D DRIVER=$<TARGET_FILE:tare> -D VERSION=${PROJECT_VERSION}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/man_page.cmake
  DEPENDS tare man_page.cmake tare.1.in VERBATIM)
add_custom_target(tare_man_page ALL DEPENDS tare.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tare.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(doc_dir ${CMAKE_INSTALL_DATADIR}/doc/tare)
install(DIRECTORY ../docs ../examples DESTINATION ${doc_dir} REGEX "/examples/[^/]*/(build|results|report)$" EXCLUDE)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${doc_dir})
install(FILES ../baselines/budgets.json DESTINATION ${CMAKE_INSTALL_DATADIR}/tare)

# The CI jobs. Relative paths lead from the commands to their scripts, and from those to the driver.
set(jobs_dir ${CMAKE_INSTALL_DATADIR}/tare/ci)
file(GLOB job_sources CONFIGURE_DEPENDS ../ci/*.py)
file(RELATIVE_PATH data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/tare)
file(RELATIVE_PATH driver ${CMAKE_INSTALL_FULL_DATADIR}/tare/ci ${CMAKE_INSTALL_FULL_BINDIR}/tare)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/driver_path ${driver})
install(FILES ${job_sources} ${CMAKE_CURRENT_BINARY_DIR}/driver_path DESTINATION ${jobs_dir})
foreach(script nightly pull_request)
  string(REPLACE _ - command tare-${script})
  configure_file(job.sh bin/${command} @ONLY)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/bin/${command} TYPE BIN)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The tare project")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # The CMake targets need this. The suites keep their symbols, by which causes are named.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libbenchmark-dev)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git, libjs-chart.js, python3-matplotlib, valgrind")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gh, git-lfs")
  include(CPack)
endif()
