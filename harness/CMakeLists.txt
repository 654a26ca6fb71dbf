# The suite library: what a suite's executable links.
add_library(tare_suite STATIC
  suite/allocations.cpp suite/axis.cpp suite/bench.cpp suite/closeness.cpp suite/cold_caches.cpp
  suite/live_bytes.cpp suite/output.cpp suite/serve.cpp)
add_library(tare::suite ALIAS tare_suite)
set_target_properties(tare_suite PROPERTIES EXPORT_NAME suite)
target_compile_features(tare_suite PUBLIC cxx_std_20)
target_include_directories(tare_suite PRIVATE . PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# With the others as headers, users need only Google Benchmark.
target_link_libraries(tare_suite PUBLIC benchmark::benchmark PRIVATE ${CMAKE_DL_LIBS}
  $<BUILD_INTERFACE:fmt::fmt-header-only> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set(is_executable "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
target_sources(tare_suite INTERFACE
  $<BUILD_INTERFACE:$<${is_executable}:${CMAKE_CURRENT_SOURCE_DIR}/suite/main.cpp>>
  $<INSTALL_INTERFACE:$<${is_executable}:$<INSTALL_PREFIX>/${CMAKE_INSTALL_DATADIR}/tare/main.cpp>>)
# Where a loop lies against a 64-byte line can change its time by a third.
target_compile_options(tare_suite INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-falign-functions=64;-falign-loops=64>")
# Callgrind and the sampler must find this name in a stripped suite too.
target_link_options(tare_suite INTERFACE $<HOST_LINK:LINKER:--export-dynamic-symbol=tare_untimed>)
tare_record_build_flags(tare_suite BUILD_INTERFACE)

# What the driver preloads into programs, and into builds. These may need only the C library.
add_library(tare_turns MODULE
  turns/allocations.cpp turns/clocks.cpp turns/connection.cpp turns/loops.cpp turns/runners.cpp)
target_compile_options(tare_turns PRIVATE
  -fno-builtin-round -ftls-model=initial-exec -fvisibility=hidden)
add_library(tare_reads MODULE reads/reads.cpp)
target_compile_options(tare_reads PRIVATE -fno-threadsafe-statics -U_FORTIFY_SOURCE)
add_library(tare_trace MODULE trace/trace.cpp)
target_link_options(tare_trace PRIVATE LINKER:-z,initfirst)
add_library(tare_sampler MODULE sampler/allocations.cpp sampler/readings.cpp sampler/samples.cpp
  sampler/timers.cpp sampler/unwinding.cpp waits/waits.cpp)
add_library(tare_clocks MODULE
  clocks/activity.cpp clocks/catch2.cpp clocks/stand_ins.cpp clocks/turns.cpp waits/waits.cpp)
foreach(library tare_sampler tare_clocks)
  target_compile_options(${library} PRIVATE
    -fno-threadsafe-statics -ftls-model=initial-exec -fvisibility=hidden -U_FORTIFY_SOURCE)
endforeach()
# An unwinder of its own shares no lock with the program's exceptions.
target_link_options(tare_sampler PRIVATE -static-libgcc)
foreach(library tare_turns tare_reads tare_trace tare_sampler tare_clocks)
  target_include_directories(${library} PRIVATE .)
  target_compile_features(${library} PRIVATE cxx_std_20)
  target_compile_options(${library} PRIVATE -O2 -fno-exceptions -fno-sanitize=all)
  target_link_options(${library} PRIVATE -fno-sanitize=all LINKER:-z,now LINKER:-z,defs)
  target_link_libraries(${library} PRIVATE ${CMAKE_DL_LIBS} m pthread rt)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    LINK_FLAGS -Wl,--as-needed UNITY_BUILD ON)
  install(TARGETS ${library} DESTINATION ${CMAKE_INSTALL_LIBDIR}/tare)
endforeach()

# The driver, in the order that data flows through it. Each layer is compiled, and linted, as one
# unit: parsing the libraries' headers once for each file would take most of the time.
add_library(tare_driver STATIC suite/axis.cpp)
foreach(layer statistics model os formats revisions programs changes sampling judge causes report workflows cli)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX /main.cpp$)
  target_sources(tare_driver PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
endforeach()
# Each folder in programs/ defines one framework: see programs/program.hpp.
file(GLOB frameworks CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/programs programs/*/program.cpp)
list(TRANSFORM frameworks REPLACE /program.cpp _framework)
list(JOIN frameworks , frameworks)
# Nearly all the time of reading large or many files is spent here.
set_source_files_properties(formats/benchmark_rows.cpp formats/fields.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O2)
set_target_properties(tare_driver PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_compile_features(tare_driver PUBLIC cxx_std_20)
target_include_directories(tare_driver PUBLIC . include)
file(RELATIVE_PATH installed_suites ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/tare/suites)
file(RELATIVE_PATH installed_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/tare)
target_compile_definitions(tare_driver PRIVATE
  TARE_FRAMEWORKS=${frameworks} TARE_INSTALLED_LIBRARIES="${installed_libraries}"
  TARE_VERSION="${PROJECT_VERSION}" TARE_INSTALLED_SUITES="${installed_suites}")
target_link_libraries(tare_driver PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE Boost::headers ${regex_library} CLI11::CLI11 pugixml::pugixml tomlplusplus::tomlplusplus
    ${TARE_ZYDIS} ${TARE_LIBDW} ${TARE_LIBELF} ${CMAKE_DL_LIBS} pthread)
target_include_directories(tare_driver SYSTEM PRIVATE
  ${TARE_ZYDIS_HEADERS} ${TARE_LIBDW_HEADERS} ${TARE_LIBELF_HEADERS})

add_executable(tare cli/main.cpp)
add_executable(tare::tare ALIAS tare)
add_dependencies(tare tare_turns tare_reads tare_trace tare_sampler tare_clocks)
# The linker keeps the first copy of each template, and the parsers must keep their faster ones.
target_link_libraries(tare PRIVATE
  "$<FILTER:$<TARGET_OBJECTS:tare_driver>,INCLUDE,/(benchmark_rows|fields)[.]cpp[.]o$>" tare_driver)
target_link_options(tare PRIVATE LINKER:--gc-sections)
set_target_properties(tare PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The build step that records the compiler's figures for CUDA kernels.
add_library(tare_compiled STATIC compiled/kernel_facts.cpp)
target_link_libraries(tare_compiled PUBLIC tare_driver PRIVATE Boost::headers)
add_executable(tare_record_kernels compiled/record_kernels.cpp)
add_executable(tare::record_kernels ALIAS tare_record_kernels)
target_link_libraries(tare_record_kernels PRIVATE tare_compiled)
set_target_properties(tare_record_kernels PROPERTIES
  EXPORT_NAME record_kernels OUTPUT_NAME tare-record-kernels)

add_subdirectory(gpu)

# None of this code is timed, and it builds much faster with less optimisation.
foreach(target tare tare_compiled tare_record_kernels tare_suite)
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endforeach()
# The driver's code is a large share of the memory that it takes.
target_compile_options(tare_driver PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Os>)

install(TARGETS tare tare_record_kernels tare_suite EXPORT tare)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES suite/main.cpp DESTINATION ${CMAKE_INSTALL_DATADIR}/tare)

# The package that draws the plots, and the scripts of a history's site. The driver finds them from
# its own path, built or installed.
foreach(folder tare_plots tare_site)
  file(GLOB scripts CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/scripts/${folder}/*.py ${PROJECT_SOURCE_DIR}/scripts/${folder}/*.js)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/plots/${folder})
  foreach(script ${scripts})
    configure_file(${script} ${PROJECT_BINARY_DIR}/plots/${folder}/ COPYONLY)
  endforeach()
  install(FILES ${scripts} DESTINATION ${CMAKE_INSTALL_DATADIR}/tare/${folder})
endforeach()
file(RELATIVE_PATH data_from_driver ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/tare)
target_compile_definitions(tare_driver PRIVATE TARE_DATA_FROM_DRIVER="${data_from_driver}")
