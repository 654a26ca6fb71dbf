#include "model/pattern.hpp"

#include <fmt/format.h>

#include <boost/regex.hpp>

#include "model/error.hpp"

namespace tare {
namespace {

/// Boost has Perl's additions to the syntax. In ECMAScript an unknown escape, such as `\<` in the
/// name of a template, is just that character, and Perl spells a few other things differently.
std::string in_perl_syntax(const std::string& expression) {
  static const boost::regex differences(
      R"(\\u([[:xdigit:]]{4})|(\\v)|(\[\^\])|(\[\])|\\((?![bBcdDfnrsStuwWx])[[:alpha:]<>'`])|\\.)");
  return boost::regex_replace(expression, differences,
                              R"((?1\\x{$1}:(?2\\x0b:(?3[\\s\\S]:(?4[^\\s\\S]:(?5$5:$&))))))",
                              boost::format_all);
}

}  // namespace

Pattern::Pattern(const std::string& expression) : text_(expression) {
  if (expression.size() > 1000) throw InputError("a pattern is over the limit of 1,000 characters");
  try {
    const boost::regex regex(in_perl_syntax(expression),
                             boost::regex::no_mod_m | boost::regex::no_mod_s);
    search_ = [regex, expression](const std::string& name, Texts groups) -> std::optional<Texts> {
      try {
        boost::smatch found;
        if (!boost::regex_search(name, found, regex)) return std::nullopt;
        for (std::string& group : groups)
          group = group.empty()     ? found.str(found.size() > 1 ? 1 : 0)
                  : group[0] == '$' ? found.format(group)
                                    : found.str(group);
        return groups;
      } catch (const std::runtime_error&) {
        throw InputError(fmt::format(
            "the pattern '{}' takes too much work on '{:.200}'; avoid nested repeats such as (.*)*",
            expression, name));
      }
    };
  } catch (const std::runtime_error& error) {
    throw InputError("'" + expression + "' is not a regular expression: " + error.what());
  }
}

std::string Pattern::exactly(const std::string& name) {
  return "^" + boost::regex_replace(name, boost::regex(R"([.^$|()\[\]{}*+?\\])"), R"(\\$&)") + "$";
}

}  // namespace tare
