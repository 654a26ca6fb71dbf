// Empties the CPU's caches of this process's data. Flushing its own lines is exact, and far quicker
// than overwriting a buffer as large as a server's last cache.
#pragma once

namespace tare::suite {

/// Code stays in the caches. It allocates nothing, so the heap stays as it is too.
void empty_caches();

}  // namespace tare::suite
