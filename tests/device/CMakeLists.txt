# No host code here is timed, and optimising it takes longer than compiling the kernels.
set(CMAKE_CUDA_FLAGS_RELEASE -DNDEBUG)

# Skips every test where there is no GPU, unless TARE_REQUIRE_GPU is set.
add_unit_test(device_test device_test.cu)
target_link_libraries(device_test PRIVATE tare::core CUDA::cudart_static)
set_tests_properties(device_test PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  \\] 0 tests")

# The gpu suite, against a core whose fill has lost its wide stores and whose views spill.
tare_add_gpu_suite(planted_gpu
  SOURCES ${PROJECT_SOURCE_DIR}/cases/suites/gpu.cu LIBRARIES tare::cases tare::core)
set_target_properties(planted_gpu PROPERTIES
  OUTPUT_NAME gpu RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/planted)
list(GET CMAKE_CUDA_ARCHITECTURES -1 one_card)
set_target_properties(planted_gpu_kernels PROPERTIES CUDA_ARCHITECTURES ${one_card})
plant_fault(planted_gpu_kernels tare/core/device/kernels.hpp "*reinterpret_cast<uint4*>(to) = vector;"
  "memcpy(to, &vector, 16);")
plant_fault(planted_gpu_kernels tare/core/view.hpp "assert(contains(at)" [[
#ifdef __CUDA_ARCH__
    if constexpr (Rank >= 5) {  // Holds more values at once than there are registers.
      const volatile Index* const words = (const Index*)(const void*)handle_;
      Index held[140];
      _Pragma("unroll") for (int k = 0; k != 140; ++k) held[k] = words[k];
      _Pragma("unroll") for (int k = 0; k != 140; ++k) if (words[k] * 3 == held[139 - k]) __trap();
    }
#endif
    assert(contains(at)]])
