#include "model/pattern.hpp"

#include <regex>

#include "model/case.hpp"

namespace tare::results {

Pattern::Pattern(const std::string& expression) : text_(expression) {
  // std::regex recurses on its input.
  if (expression.size() > 1000) throw InputError("a pattern is over the limit of 1,000 characters");
  try {
    search_ = [regex = std::regex(expression)](const std::string& name) {
      return std::regex_search(name, regex);
    };
  } catch (const std::regex_error& error) {
    throw InputError("'" + expression + "' is not a regular expression: " + error.what());
  }
}

std::string Pattern::exactly(const std::string& name) {
  return "^" + std::regex_replace(name, std::regex(R"([.^$|()\[\]{}*+?\\])"), R"(\$&)") + "$";
}

}  // namespace tare::results
