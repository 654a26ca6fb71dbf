#include "model/path_part.hpp"

#include <charconv>
#include <vector>

namespace tare {

PathPart::PathPart(const std::string& text) : pattern_(text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && *end == '\0') folder_ = number;
}

std::string PathPart::of(const std::filesystem::path& file,
                         const std::filesystem::path& within) const {
  if (!folder_) return pattern_.part_of(file);
  const std::filesystem::path folder =
      (*folder_ < 0 ? file : within).lexically_normal().parent_path().relative_path();
  const std::vector<std::string> parts(folder.begin(), folder.end());
  const std::ptrdiff_t place = *folder_ < 0 ? std::ssize(parts) + *folder_ : *folder_ - 1;
  return place >= 0 && place < std::ssize(parts) ? parts[place] : "";
}

}  // namespace tare
