// The whole array core for the host. <tare/core/device.hpp> adds CUDA.
#pragma once

#include "tare/core/array.hpp"
#include "tare/core/assign.hpp"
#include "tare/core/reshape.hpp"
#include "tare/core/slice.hpp"
#include "tare/core/vec.hpp"
#include "tare/core/view.hpp"
