// A function that no case calls, with data of its own. It moves the code and the heap as an edit
// elsewhere in a project would.
#include <map>
#include <string>

int count_word(const std::string& word) {
  static std::map<std::string, int> counts;
  return ++counts[word];
}

const int counted_at_start = count_word("a word that is too long to be kept inside its string");
