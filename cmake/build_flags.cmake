# Hands a suite's main.cpp the flags with which that suite is compiled, for its machine class.
# `scope` is BUILD_INTERFACE in this project's tree, and 1 for an installed package.
function(tare_record_build_flags library scope)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  string(REPLACE "\"" "" flags "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}}")
  string(APPEND flags " $<JOIN:$<TARGET_PROPERTY:COMPILE_OPTIONS>, >")
  set_property(TARGET ${library} APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS
    "$<${scope}:$<$<COMPILE_LANGUAGE:CXX>:TARE_BUILD_FLAGS=\"${flags}\">>")
endfunction()
