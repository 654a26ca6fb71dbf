#include "programs/shell_command.hpp"

#include "os/host.hpp"
#include "programs/program_error.hpp"
#include "revisions/git.hpp"

namespace tare::programs {

std::string about_pipelines(const std::string& command) {
  return command.find('|') == std::string::npos ? "" : "has a pipeline with a stage that ";
}

os::Invocation ShellCommand::invocation(bool checks_pipelines) const {
  std::vector<std::string> words = {"sh", "-c", text};
  // A stage that SIGPIPE ends, with 141, had only written more than was wanted.
  if (checks_pipelines && !about_pipelines(text).empty()) {
    words.insert(words.end() - 1, R"sh("$(command -v bash || echo sh)" -o pipefail -c "$0"
                                    status=$?; [ $status = 141 ] || exit $status)sh");
  }
  os::Invocation invocation =
      folder.empty() ? os::Invocation{words} : revisions::inside(folder, words);
  invocation.timeout = settings.timeout;
  invocation.input = settings.input;
  invocation.cores = os::all_cores();
  return invocation;
}

void ShellCommand::prepare(bool checks_pipelines) const {
  if (!settings.prepare) return;
  run_or_fail(
      ShellCommand{*settings.prepare, folder, settings}.invocation(checks_pipelines),
      "its --prepare command " + (checks_pipelines ? about_pipelines(*settings.prepare) : ""));
}

os::Finished run_or_fail(const os::Invocation& invocation, const std::string& subject) {
  constexpr std::size_t kept = 1000;
  std::string last_output;
  os::Finished finished = os::run_streaming(invocation, [&](std::string_view text) {
    last_output += text.substr(text.size() - std::min(text.size(), kept));
    last_output.erase(0, last_output.size() - std::min(last_output.size(), kept));
  });
  if (finished.ok()) return finished;
  throw ProgramError(finished.timed_out ? NoteCode::timeout : NoteCode::crash,
                     os::with_last_words(subject + finished.failure, last_output));
}

}  // namespace tare::programs
