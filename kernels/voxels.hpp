// Walks the voxels that segments cross. Voxels are unit squares centred on integer points, and a
// segment through an exact corner steps along both axes at once.
#pragma once

#include <type_traits>

#include "kernels/shape.hpp"

namespace tare::kernels {

struct VoxelSums {
  Index x = 0;
  Index y = 0;
};

/// The voxel that holds a coordinate that is not negative.
template <class T>
inline Index voxel_of(T coordinate) {
  if constexpr (std::is_integral_v<T>) {
    return coordinate;
  } else {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): exact for the coordinates of the walk
    return static_cast<Index>(coordinate + T{0.5});
  }
}

/// Stands in the place of a conversion that is written into the walk itself.
struct BuiltIn {};

/// Adds up the voxels from (0, 0) to each of (width, 1 + 2i), for i from 1 to `segments`.
template <class T, class Convert>
TARE_KERNEL VoxelSums walk(T width, int segments, const Convert& convert) {
  VoxelSums sums;
  for (int i = 1; i <= segments; ++i) {
    const auto height = static_cast<T>(1 + 2 * i);
    T x = 0;
    T y = 0;
    while (x <= width && y <= height) {
      if constexpr (std::is_same_v<Convert, BuiltIn>) {
        sums.x += voxel_of(x);
        sums.y += voxel_of(y);
      } else {
        sums.x += convert(x);
        sums.y += convert(y);
      }
      // When the segment reaches the next edge in x and in y, scaled to stay whole.
      const T next_x = (2 * x + 1) * height;
      const T next_y = (2 * y + 1) * width;
      if (next_x <= next_y) x += 1;
      if (next_y <= next_x) y += 1;
    }
  }
  return sums;
}

}  // namespace tare::kernels
