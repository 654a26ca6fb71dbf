# tare_add_gpu_library(<target> <library>...)
#
# Adds the GPU part of the suite library, on top of a CUDA runtime and CUPTI.
function(tare_add_gpu_library target)
  set(sources all_streams.cpp clock_rate.cu driver_calls.cpp hold.cu inspect.cu status.cpp timing.cpp)
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/)
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/..)
  target_link_libraries(${target} PUBLIC tare::suite ${ARGN}
    PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only> ${CMAKE_DL_LIBS})
endfunction()

if(TARE_HAS_CUDA)
  tare_add_gpu_library(tare_gpu_suite CUDA::cudart_static CUDA::cupti)
  add_library(tare::gpu_suite ALIAS tare_gpu_suite)
  # Users link this library as it is, so it has code for every card, whichever they build for.
  set_target_properties(tare_gpu_suite PROPERTIES EXPORT_NAME gpu_suite CUDA_ARCHITECTURES all-major)
  install(TARGETS tare_gpu_suite EXPORT tare)
endif()
