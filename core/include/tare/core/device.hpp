// The array core for CUDA. Views, slices and reinterpretation work inside kernels as they are.
#pragma once

#include "tare/core/device/array.hpp"
#include "tare/core/device/assign.hpp"
#include "tare/core/reshape.hpp"
#include "tare/core/slice.hpp"
