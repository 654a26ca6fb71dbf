// With --cases, every executable is taken for one that prints its cases.
#include "programs/printed_cases.hpp"

namespace tare::programs {

extern const Framework printed_framework = {.noun = "a program that prints its cases",
                                            .needs_mark = true,
                                            .runs_whole = true,
                                            .has_metrics = true,
                                            .takes_arguments = true,
                                            .flat_names = true,
                                            .open = [](Executable& file, const Settings& settings) {
                                              return open_printed_cases({&file}, settings);
                                            }};

}  // namespace tare::programs
