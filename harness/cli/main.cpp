#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "cli/commands.hpp"
#include "os/interrupt.hpp"
#include "report/terminal.hpp"

namespace tare::cli {
namespace {

std::string_view variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_terminal(int descriptor) { return isatty(descriptor) != 0 && variable("TERM") != "dumb"; }

ExitStatus dispatch(int argc, const char* const* argv) {
  const Console console{std::cout, std::cerr,
                        is_terminal(STDOUT_FILENO) && variable("NO_COLOR").empty(),
                        is_terminal(STDERR_FILENO)};
  const auto options = parse_options(argc, argv, console.out);
  if (!options) return passed;
  switch (options->command) {
    case Command::list:
      return list(*options, console);
    case Command::run:
      return run(*options, console);
    case Command::compare:
      return compare(*options, console);
    case Command::calibrate:
      return calibrate(*options, console);
    case Command::report:
      return draw_report(*options, console);
    case Command::history:
      return history(*options, console);
    case Command::explain:
      return explain_case(*options, console);
    case Command::bisect:
      return bisect(*options, console);
    case Command::export_file:
      return export_file(*options, console);
    case Command::merge:
      return merge(*options, console);
    case Command::baseline_update:
      return update_baseline(*options, console);
    case Command::baseline_show:
      return show_baseline(*options, console);
  }
  return bad_input;
}

}  // namespace
}  // namespace tare::cli

int main(int argc, char** argv) {
  tare::measure::catch_interrupts();
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is then an error like a full disk.
  try {
    return tare::cli::dispatch(argc, argv);
  } catch (const tare::measure::Interrupted&) {
    return tare::cli::interrupted;
  } catch (const std::exception& error) {
    std::cerr << "tare: " << tare::report::printable(error.what()) << '\n';
    return tare::cli::bad_input;
  }
}
