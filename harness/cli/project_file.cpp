// CLI11's own reader ends a value at any #, even between quotes, so toml++ parses the file.
#include "cli/project_file.hpp"

#include <toml++/toml.h>

#include <numeric>

#include "model/error.hpp"
#include "os/files.hpp"

namespace tare::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* file_name = "tare.toml";

std::optional<fs::path> nearest_file() {
  std::optional<fs::path> found;
  std::error_code unreadable;
  for (fs::path folder = fs::current_path();; folder = folder.parent_path()) {
    if (!found && fs::exists(folder / file_name, unreadable)) found = folder / file_name;
    if (fs::exists(folder / ".git", unreadable)) return found;
    if (folder == folder.root_path()) break;
  }
  // Outside a repository, a folder above may be anyone's.
  return fs::exists(file_name, unreadable) ? found : std::nullopt;
}

/// Levenshtein's.
std::size_t distance_between(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    for (std::size_t k = 0, diagonal = row[0]++; k != other.size(); ++k) {
      const std::size_t replacing = diagonal + (letter == other[k] ? 0 : 1);
      diagonal = std::exchange(row[k + 1], std::min({row[k] + 1, row[k + 1] + 1, replacing}));
    }
  }
  return row.back();
}

/// Of a command and those under it.
void add_keys(const CLI::App& app, std::set<std::string>& keys) {
  for (const CLI::Option* option : app.get_options()) {
    if (app.get_parent() != nullptr && option != app.get_help_ptr())
      keys.insert(option->get_lnames().begin(), option->get_lnames().end());
  }
  for (const CLI::App* command : app.get_subcommands({})) add_keys(*command, keys);
}

[[noreturn]] void refuse(const toml::source_region& place, const std::string& what) {
  throw InputError(fmt::format("{}:{}: {}", *place.path, place.begin.line, what));
}

void require_among(const std::set<std::string>& known, const toml::key& key, const char* kind) {
  const std::string_view name = key.str().substr(0, 100);
  if (known.contains(std::string(name))) return;
  const auto distance = [&](const std::string& each) { return distance_between(name, each); };
  refuse(key.source(), fmt::format("unknown {} '{}'; the nearest is '{}'", kind, name,
                                   std::ranges::min(known, {}, distance)));
}

std::string text_of(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* flag = value.as_boolean()) return fmt::to_string(flag->get());
  if (const auto* number = value.as_integer()) return fmt::to_string(number->get());
  if (const auto* number = value.as_floating_point()) return fmt::to_string(number->get());
  refuse(value.source(), "expected a text in quotes, a number, true, false or a list of those");
}

std::map<std::string, std::vector<std::string>> values_in(const toml::table& table,
                                                          const CLI::App& app) {
  std::set<std::string> keys = {"arguments"};
  add_keys(app, keys);
  std::map<std::string, std::vector<std::string>> values;
  for (const auto& [key, value] : table) {
    if (value.is_table() && app.get_parent() == nullptr) continue;
    require_among(keys, key, "key");
    std::vector<std::string>& texts = values[std::string(key.str())];
    if (const auto* list = value.as_array()) {
      for (const toml::node& each : *list) texts.push_back(text_of(each));
    } else if (key.str() == "arguments") {
      refuse(key.source(), R"(expected a list, such as arguments = ["--size", "8"])");
    } else {
      texts.push_back(text_of(value));
    }
  }
  return values;
}

/// What was typed for an option, which the command may lack.
std::vector<std::string> given(const CLI::App& command, const char* name) {
  const CLI::Option* const option = command.get_option_no_throw(name);
  return option == nullptr ? std::vector<std::string>() : option->results();
}

bool names_revision(const CLI::App& command) {
  const auto is_revision = [](const std::string& word) { return word.starts_with("git:"); };
  return !given(command, "--revision").empty() ||
         std::ranges::any_of(std::array{"SUITE", "BASE", "HEAD"}, [&](const char* name) {
           return std::ranges::any_of(given(command, name), is_revision);
         });
}

/// Whether it takes the programs of one build, and was given none.
bool lacks_suite(const CLI::App& command) {
  return command.get_option_no_throw("SUITE") != nullptr && given(command, "SUITE").empty() &&
         given(command, "--from").empty() && !names_revision(command);
}

/// Whether its programs come from a revision or the working tree.
bool builds(const CLI::App& command) {
  if (names_revision(command) || lacks_suite(command)) return true;
  return command.get_option_no_throw("SUITE") == nullptr &&
         given(command, command.get_name() == "compare" ? "HEAD" : "BASE").empty();
}

}  // namespace

std::optional<ProjectFile> ProjectFile::find(const CLI::App& app) try {
  const auto found = nearest_file();
  if (!found) return std::nullopt;
  ProjectFile file;
  file.path_ = found->lexically_proximate(fs::current_path());
  const toml::table top = toml::parse(os::read_file(file.path_), file.path_.string());
  file.sections_[""] = values_in(top, app);
  std::set<std::string> commands;
  for (const CLI::App* command : app.get_subcommands({})) commands.insert(command->get_name());
  for (const auto& [key, value] : top) {
    if (!value.is_table()) continue;
    require_among(commands, key, "command");
    const std::string name(key.str());
    file.sections_[name] = values_in(*value.as_table(), *app.get_subcommand(name));
  }
  return file;
} catch (const toml::parse_error& error) {
  refuse(error.source(),
         fmt::format("{}; put text in single quotes, as in filter = '\\d+'", error.description()));
}

fs::path ProjectFile::folder() const { return fs::canonical(fs::absolute(path_).parent_path()); }

ProjectFile::Values ProjectFile::values_for(const CLI::App& command) const {
  const bool is_nested = command.get_parent()->get_parent() != nullptr;
  const auto own = sections_.find((is_nested ? *command.get_parent() : command).get_name());
  Values values = own == sections_.end() ? Values() : own->second;
  values.insert(sections_.at("").begin(), sections_.at("").end());
  values.insert({{"baselines", {"baselines"}}, {"results", {"results"}}});  // Beside the file.
  return values;
}

std::vector<std::string> ProjectFile::options_for(const CLI::App& command) const {
  const auto count = [&](const char* name) { return given(command, name).size(); };
  // One of the words in SUITE is the revision, unless an option gives that.
  const bool names_programs =
      count("--suite") + count("--command") != 0 || count("SUITE") + count("--revision") > 1;
  std::vector<std::string> words;
  for (const auto& [key, texts] : values_for(command)) {
    const CLI::Option* const option = command.get_option_no_throw("--" + key);
    const bool is_of_programs = key == "suite" || key == "command";
    if (option == nullptr || option->count() != 0 || (is_of_programs && names_programs) ||
        (!builds(command) && (is_of_programs || key == "cases" || key == "prepare")))
      continue;
    const bool is_path = option->get_type_name() == "FILE" || option->get_type_name() == "DIR";
    for (const std::string& text : texts) {
      if (option->get_expected_max() != 0) {
        words.insert(
            words.end(),
            {"--" + key, is_path && !text.empty() ? (path_.parent_path() / text).string() : text});
      } else if (text == "true") {
        words.push_back("--" + key);
      } else if (text != "false") {
        throw InputError(key + " is true or false");
      }
    }
  }
  if (lacks_suite(command)) words.emplace_back("--suite=git:.");
  return words;
}

std::vector<std::string> ProjectFile::arguments_for(const CLI::App& command) const {
  return builds(command) ? values_for(command)["arguments"] : std::vector<std::string>();
}

}  // namespace tare::cli
