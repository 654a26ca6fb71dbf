# The shipped families on other array libraries, for those that are installed.

find_package(Eigen3 3.4 QUIET CONFIG)
if(Eigen3_FOUND)
  tare_add_array_suites(eigen LIBRARIES Eigen3::Eigen
    HEADER adapters/eigen.hpp ADAPTER tare::cases::EigenTensor)
else()
  message(NOTICE "Leaving out the eigen suite: it needs libeigen3-dev.")
endif()

find_package(xtensor 0.24 QUIET CONFIG)
if(xtensor_FOUND AND TARGET xtensor::use_xsimd)
  tare_add_array_suites(xtensor LIBRARIES xtensor xtensor::use_xsimd
    HEADER adapters/xtensor.hpp ADAPTER tare::cases::Xtensor)
else()
  message(NOTICE "Leaving out the xtensor suite: it needs libxtensor-dev and libxsimd-dev.")
endif()

tare_add_array_suites(boost LIBRARIES Boost::headers
  HEADER adapters/boost.hpp ADAPTER tare::cases::BoostMultiArray)

tare_find_cuda_toolkit(13 QUIET)
if(CUDAToolkit_FOUND)
  add_library(cccl_headers INTERFACE IMPORTED)
  list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit)
  target_include_directories(cccl_headers INTERFACE ${toolkit}/cccl)
  tare_add_array_suites(mdspan LIBRARIES cccl_headers
    HEADER adapters/mdspan.hpp ADAPTER tare::cases::Mdspan DEVICE_ADAPTER tare::cases::Mdspan)
else()
  message(NOTICE "Leaving out the mdspan suite: it needs the headers of the CUDA Toolkit 13.")
endif()
