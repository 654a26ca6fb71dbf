#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstring>
#include <iostream>

#include "os/host.hpp"
#include "report/words.hpp"

namespace tare::cli {
namespace {

int output_error = EIO;  // Of the first write that failed.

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

std::string in_words(const sampling::Progress& progress) {
  if (!progress.analysed.empty())
    return fmt::format("finding what changed in {:.24}", report::printable(progress.analysed));
  return fmt::format("launch {}, {} of {} undecided, {} regressed", progress.launches + 1,
                     progress.undecided, progress.cases, progress.regressed);
}

/// A line that redraws itself, and is gone at the end.
void draw_progress(const std::optional<sampling::Progress>& progress) {
  constexpr int width = 30;
  std::cerr << "\r\x1b[K";
  if (!progress) return;
  const auto filled = static_cast<int>(width - width * progress->undecided / progress->cases);
  std::cerr << fmt::format("[{:#<{}}{:.<{}}] {}", "", filled, "", width - filled,
                           in_words(*progress));
}

/// A log gets a line now and then instead, ever more seldom.
class ProgressLog {
 public:
  void operator()(const std::optional<sampling::Progress>& progress) {
    if (!progress) next_ = first;
    if (!progress || progress->seconds < next_) return;
    next_ = progress->seconds + std::min(progress->seconds, 60.0);
    tell(fmt::format("After {:.0f} s: {}", progress->seconds, in_words(*progress)));
  }

 private:
  static constexpr double first = 10;
  double next_ = first;
};

/// The first few let a reader of the log start on them. The table has them all.
void log_regression(const CaseInfo& info, const Assessment& assessment) {
  static int left = 3;
  if (left-- > 0)
    tell(fmt::format("Confirmed: {} regressed; {}", info.name, assessment.notes.at(0).message));
}

}  // namespace

Console::Console() {
  style.colour = is_terminal(STDOUT_FILENO) && os::variable("NO_COLOR").empty();
  style.width = terminal_width().value_or(style.width);
  context.tell = tell;
  context.is_watched = is_terminal(STDERR_FILENO);
  context.hooks = context.is_watched ? sampling::Hooks{draw_progress}
                                     : sampling::Hooks{ProgressLog(), log_regression};
}

void write_out(std::string_view text) {
  if (std::cout && !(std::cout << text)) output_error = errno;
}

Gate finish_output(const Gate& gate) {
  if (std::cout && !std::cout.flush()) output_error = errno;
  if (std::cout) return gate;
  const InputError error(std::string("cannot write to standard output: ") +
                         std::strerror(output_error));
  // A reader such as `head` that has seen enough needs no message.
  if (output_error != EPIPE) tell(std::string("tare: ") + error.what());
  return judge::refusal(error, gate);
}

void tell(const std::string& line) { std::cerr << report::printable(line) << '\n'; }

}  // namespace tare::cli
