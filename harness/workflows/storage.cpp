#include "workflows/storage.hpp"

#include "formats/result_files.hpp"
#include "os/files.hpp"

namespace tare::workflows {

void store(Run& run, const std::optional<Path>& json, const Context& context,
           const std::optional<Path>& results) {
  std::string stamp = run.date;
  std::erase(stamp, ':');
  std::vector<Path> files;
  if (results) files.push_back(*results / fmt::format("{}-{}.json", stamp, os::unique_word()));
  if (json) files.push_back(*json);
  // After a failure the gate has changed, so the files that are left are written anew.
  for (auto file = files.begin(); file != files.end();) {
    try {
      os::write_file(*file, formats::to_json(run));
      ++file;
    } catch (const InputError& error) {
      context.tell(std::string("tare: ") + error.what());
      run.gate = judge::refusal(error, run.gate.value());
      files.erase(file);
      file = files.begin();
    }
  }
  for (const Path& file : files) context.tell("Results: " + file.string());
}

}  // namespace tare::workflows
