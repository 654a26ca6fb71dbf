add_executable(misspelt misspelt.cpp)
target_link_libraries(misspelt PRIVATE simulated_gpu_suite tare::cases)
target_compile_options(misspelt PRIVATE -O0)
