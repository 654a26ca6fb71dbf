#include "os/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "model/error.hpp"

namespace tare::os {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_file = 1'000'000'000;

void write_through(const fs::path& path, const Writer& writer, bool durable) {
  const auto require = [](bool done) {
    if (!done) throw std::system_error(errno, std::generic_category());
  };
  std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "w"), std::fclose);
  require(file != nullptr);
  writer([&](std::string_view part) {
    require(std::fwrite(part.data(), 1, part.size(), file.get()) == part.size());
  });
  require(std::fflush(file.get()) == 0 && (!durable || fsync(fileno(file.get())) == 0));
  require(std::fclose(file.release()) == 0);
}

}  // namespace

std::string read_file(const fs::path& path) {
  std::error_code error;
  if (fs::is_other(path, error)) {
    throw InputError(path.string() + " is a pipe or a device; save its contents in a file first");
  }
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw InputError(fmt::format("cannot read {}: {}", path.string(), error.message()));
  if (size > largest_file) {
    throw InputError(fmt::format("{} is larger than the limit of 1 GB", path.string()));
  }
  std::string text(size, '\0');
  if (!std::ifstream(path, std::ios::binary)
           .read(text.data(), static_cast<std::streamsize>(size))) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  }
  return text;
}

Descriptor open_to_read(const fs::path& path) {
  return Descriptor(checked(open(path.c_str(), O_RDONLY | O_CLOEXEC)));
}

std::string checksum(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

std::string checksum_of_file(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || access(path.c_str(), R_OK) != 0) return "";
  return checksum(MappedFile(open_to_read(path)).bytes());
}

void remove_tree(const fs::path& path) {
  if (fs::is_directory(fs::symlink_status(path))) {
    std::error_code anothers;
    fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, anothers);
    for (const auto& entry : fs::directory_iterator(path)) remove_tree(entry);
  }
  fs::remove(path);
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  return (path / "").native().starts_with((folder / "").native());
}

MappedFile::MappedFile(const Descriptor& file) : size_(std::filesystem::file_size(file.path())) {
  if (size_ != 0) start_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start_ == MAP_FAILED) checked(-1);
}

MappedFile::~MappedFile() { munmap(start_, size_); }

void write_file(const fs::path& path, std::string_view text) {
  write_in_parts(path, [&](const Sink& sink) { sink(text); });
}

void write_in_parts(const fs::path& path, const Writer& writer) {
  fs::path draft;
  try {
    // Renaming over a device or a pipe would replace it.
    if (fs::is_other(path)) return write_through(path, writer, false);
    const fs::path target = fs::weakly_canonical(fs::absolute(path));
    fs::create_directories(target.parent_path());
    draft = target.parent_path() / fmt::format(".tare-{}.draft", getpid());
    write_through(draft, writer, true);
    if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions());
    fs::rename(draft, target);
  } catch (const InputError&) {
    std::remove(draft.c_str());
    throw;
  } catch (const std::system_error& error) {
    if (!draft.empty()) std::remove(draft.c_str());
    throw InputError(fmt::format("cannot write {}: {}", path.string(), error.code().message()));
  }
}

}  // namespace tare::os
