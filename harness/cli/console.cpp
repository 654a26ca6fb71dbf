#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>

#include "os/host.hpp"
#include "report/words.hpp"

namespace tare::cli {
namespace {

bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && os::variable("TERM") != "dumb";
}

/// COLUMNS, as is usual, overrides the terminal's own width. Nothing for a file or a pipe.
std::optional<std::size_t> terminal_width() {
  constexpr long narrowest = 40;
  long columns = std::strtol(os::variable("COLUMNS").c_str(), nullptr, 10);
  if (winsize size{}; columns <= 0 && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
    columns = size.ws_col;
  return columns > 0 ? std::optional(std::max(columns, narrowest)) : std::nullopt;
}

/// A line that redraws itself, and is gone at the end.
void draw_progress(const std::optional<sampling::Progress>& progress) {
  constexpr int width = 30;
  std::cerr << "\r\x1b[K";
  if (!progress) return;
  const auto filled = static_cast<int>(width * progress->share);
  std::cerr << fmt::format("[{:#<{}}{:.<{}}] launch {}, {} undecided", "", filled, "",
                           width - filled, progress->launches + 1, progress->undecided);
}

}  // namespace

Console::Console() {
  style.colour = is_terminal(STDOUT_FILENO) && os::variable("NO_COLOR").empty();
  style.width = terminal_width().value_or(style.width);
  context.tell = tell;
  if (is_terminal(STDERR_FILENO)) context.hooks.progress = draw_progress;
}

void tell(const std::string& line) { std::cerr << report::printable(line) << '\n'; }

}  // namespace tare::cli
