#include "revisions/log.hpp"

#include <boost/regex.hpp>

#include "revisions/git.hpp"

namespace tare::revisions {

std::map<std::string, Logged> look_up_commits(const std::set<std::string>& ids) try {
  std::string hashes;
  for (const std::string& id : ids) {
    if (id.size() >= 7 && id.find_first_not_of("0123456789abcdef") == std::string::npos)
      hashes += id + '\n';
  }
  if (hashes.empty()) return {};
  // A partial clone would otherwise ask its remote for each commit that it lacks.
  const Git here{std::filesystem::current_path(), {"GIT_NO_LAZY_FETCH=1"}};
  std::map<std::string, Logged> by_hash;
  for (const std::string& line :
       split(here({"log", "--no-walk", "--ignore-missing", "--no-show-signature",
                   "--encoding=UTF-8", "--format=%H%x00%P%x00%ct%x00%s", "--stdin"},
                  hashes),
             '\n')) {
    std::vector<std::string> fields = split(line);
    fields.resize(4);
    by_hash[fields[0]] = {{fields[0], utc_date(fields[2]), fields[3]},
                          fields[1].substr(0, fields[1].find(' '))};
  }
  std::map<std::string, Logged> known;
  for (const std::string& id : ids) {
    const auto found = by_hash.lower_bound(id);
    if (id.size() >= 7 && found != by_hash.end() && found->first.starts_with(id))
      known[id] = found->second;
  }
  return known;
} catch (const InputError&) {
  return {};
}

std::string commit_url_of_origin() {
  const Git here{std::filesystem::current_path()};
  const std::string remote = here.attempt({"remote", "get-url", "origin"}).value_or("");
  static const boost::regex web(R"((https?)://(?:[^/]*@)?([\w.:-]+)/([\w./~-]+?)(?:\.git)?/?)");
  static const boost::regex ssh(
      R"((?|(?:ssh|git)://(?:[^/]*@)?([\w.-]+)(?::\d+)?/|[\w.-]+@([\w.-]+):/?)([\w./~-]+?)(?:\.git)?/?)");
  boost::smatch parts;
  if (boost::regex_match(remote, parts, web)) return parts.format("$1://$2/$3/commit/{}");
  return boost::regex_match(remote, parts, ssh) ? parts.format("https://$1/$2/commit/{}") : "";
}

}  // namespace tare::revisions
