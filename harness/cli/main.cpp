// The driver's entry: options in, a status out. docs/development.md follows a command from here.
#include <csignal>

#include "cli/commands.hpp"
#include "formats/result_files.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/interrupt.hpp"
#include "os/scratch.hpp"

namespace {

/// The gate that `work` returns, or that its error amounts to.
tare::Gate guarded(const std::function<tare::Gate()>& work) {
  try {
    return work();
  } catch (const tare::os::Interrupted&) {
    return tare::judge::interruption();
  } catch (const std::exception& error) {
    std::error_code unknown;
    tare::cli::tell(std::string("tare: ") + error.what() +
                    tare::os::full_disk_of(std::filesystem::temp_directory_path(unknown)));
    if (const auto* const refused = dynamic_cast<const tare::InputError*>(&error)) {
      for (const std::string& line : refused->quoted) tare::cli::tell("  " + line);
    }
    return tare::judge::refusal(error);
  }
}

}  // namespace

int main(int argc, char** argv) {
  using namespace tare;
  os::catch_interrupts();
  std::signal(SIGXFSZ, SIG_IGN);     // A file size limit is then an error like a full disk.
  std::signal(SIGPIPE, [](int) {});  // So is a closed pipe. Children do not inherit a handler.
  // A command that is refused writes no --json, so this file is how a script learns why. It is not
  // for the programs that the driver starts.
  const std::string file = os::variable("TARE_GATE_FILE");
  unsetenv("TARE_GATE_FILE");
  unsetenv("DEBUGINFOD_URLS");  // libdw would send the identity of each program to those servers.
  Gate gate = guarded([&] {
    cli::Console console;
    const auto request = cli::parse_options(argc, argv, console.style);
    os::remove_abandoned_scratch();
    return request ? cli::execute(*request, console) : Gate();
  });
  gate = cli::finish_output(gate);
  if (!file.empty())
    gate = guarded([&] { return os::write_file(file, formats::to_json(gate)), gate; });
  return static_cast<int>(gate.status);
}
