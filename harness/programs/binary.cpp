#include "programs/binary.hpp"

#include <fstream>
#include <random>

namespace tare::programs {
namespace {

std::uint64_t& seed_of_places() {
  thread_local std::uint64_t seed = 0;
  return seed;
}

}  // namespace

Binary::Binary(const std::filesystem::path& path)
    : path_(path), file_(std::make_shared<os::Descriptor>(os::open_to_read(path))) {
  os::check_input(path);
}

bool Binary::contains(std::string_view text) const {
  return os::MappedFile(*file_).bytes().find(text) != std::string::npos;
}

bool Binary::has_the_bytes_of(const Binary& other) const {
  return std::filesystem::equivalent(file_->path(), other.file_->path()) ||
         without_debug_information(os::MappedFile(*file_).bytes()) ==
             without_debug_information(os::MappedFile(*other.file_).bytes());
}

bool Binary::is_worth_copying() const {
  return why_fixed.empty() || std::filesystem::file_size(file_->path()) <= largest_image;
}

void Binary::copy_to(const std::filesystem::path& target, LibrarySearch search) {
  std::string moved;
  try {
    if (why_fixed.empty())
      moved = moved_image(os::MappedFile(*file_).bytes(), random_layout(), search,
                          {loose_functions, seed_of_places()});
  } catch (const Immovable& reason) {
    why_fixed = reason.what();
  }
  if (moved.empty()) {
    std::filesystem::copy_file(file_->path(), target,
                               std::filesystem::copy_options::overwrite_existing);
  } else if (!(std::ofstream(target, std::ios::binary) << moved << std::flush)) {
    os::checked(-1);
  }
}

bool is_compiled(const std::filesystem::path& file) {
  std::string start(4, '\0');
  std::error_code unreadable;
  if (std::filesystem::is_regular_file(file, unreadable))
    std::ifstream(file, std::ios::binary).read(start.data(), 4);
  return start == "\177ELF";
}

std::uint64_t random_layout() {
  static std::mt19937_64 random{std::random_device()()};
  return random();
}

void draw_places_of_functions() { seed_of_places() = std::random_device()(); }

std::filesystem::path mirror(const std::filesystem::path& folder,
                             const std::filesystem::path& root) {
  std::filesystem::create_directories(root / folder.relative_path());
  for (std::filesystem::path level = folder;; level = level.parent_path()) {
    std::error_code unreadable_or_taken;
    for (const auto& entry : std::filesystem::directory_iterator(level, unreadable_or_taken)) {
      std::filesystem::create_symlink(entry, root / entry.path().relative_path(),
                                      unreadable_or_taken);
    }
    if (level == level.root_path()) return root / folder.relative_path();
  }
}

}  // namespace tare::programs
