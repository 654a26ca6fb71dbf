// The terminal. Tables go to standard output; progress, warnings and errors go to standard error.
#pragma once

#include "report/text.hpp"
#include "workflows/requests.hpp"

namespace tare::cli {

struct Console {
  /// Colour and the progress bar need a terminal.
  Console();

  report::Style style;
  workflows::Context context;  ///< Connects a workflow to standard error.
};

/// Prints on standard output. Whether that worked shows in `finish_output`.
void write_out(std::string_view text);

/// The gate as it stands once all of the standard output is written, or could not be.
Gate finish_output(const Gate& gate);

/// Prints a line on standard error, with any control characters in it made visible.
void tell(const std::string& line);

}  // namespace tare::cli
