# Adds the GPU part of the suite library, on top of a CUDA runtime.
function(tare_add_gpu_library target runtime)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  add_library(${target} STATIC
    ${here}/allocations.cpp ${here}/hold.cu ${here}/inspect.cu ${here}/status.cpp
    ${here}/timing.cpp ${here}/waits.cpp)
  target_include_directories(${target} PRIVATE ${here}/..)
  target_link_libraries(${target} PUBLIC tare::suite ${runtime} PRIVATE fmt::fmt)
  # allocations.cpp and waits.cpp stand in for these.
  foreach(call Malloc MallocManaged MallocPitch MallocAsync MallocAsync_ptsz
      MallocFromPoolAsync MallocFromPoolAsync_ptsz
      DeviceSynchronize EventSynchronize StreamSynchronize StreamSynchronize_ptsz
      EventQuery StreamQuery StreamQuery_ptsz)
    target_link_options(${target} INTERFACE LINKER:--wrap=cuda${call})
  endforeach()
endfunction()

if(TARE_HAS_CUDA)
  tare_add_gpu_library(tare_gpu_suite CUDA::cudart_static)
  add_library(tare::gpu_suite ALIAS tare_gpu_suite)
  set_target_properties(tare_gpu_suite PROPERTIES EXPORT_NAME gpu_suite)
  install(TARGETS tare_gpu_suite EXPORT tare)
endif()
