// Built against a copy of the core in which `slice` allocates at rank 5 and up.
#include "cases/adapters/core.hpp"
#include "cases/families/view.hpp"

void tare::suite::declare(Suite& suite) {
  cases::declare_view_families<cases::Core, cases::Layout::strided, 4>(suite);
  cases::declare_view_families<cases::Core, cases::Layout::strided, 5>(suite);
}
