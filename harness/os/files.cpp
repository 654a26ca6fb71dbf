#include "os/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/crc.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <random>

#include "model/error.hpp"
#include "model/pattern.hpp"

namespace tare::os {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_file = 1'000'000'000;

/// The file that the command is going to replace, and the option that named it.
fs::path reserved_output;
std::string reserving_option;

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

void reserve_for_output(const fs::path& path, const std::string& option) {
  reserved_output = path;
  reserving_option = option;
}

void check_input(const fs::path& path) {
  std::error_code absent;
  if (!fs::is_regular_file(reserved_output, absent) ||
      !fs::equivalent(path, reserved_output, absent))
    return;
  throw InputError(
      fmt::format("{} would replace {}, which this command reads; give it another file",
                  reserving_option, path.string()));
}

std::string unique_word() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

std::string full_disk_of(const fs::path& folder) {
  // A tool that ran out of room has mostly removed its own half-written file again.
  constexpr std::uintmax_t next_to_nothing = 1 << 20;
  std::error_code unknown;
  if (fs::space(folder, unknown).available >= next_to_nothing) return "";
  return fmt::format("; the disk that holds {} is full", folder.string());
}

std::string read_file(const fs::path& path) {
  check_input(path);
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
  // CRC-64/XZ.
  boost::crc_optimal<64, 0x42f0e1eba9ea3693, ~0ULL, ~0ULL, true, true> sum;
  sum.process_bytes(bytes.data(), bytes.size());
  return fmt::format("{:016x}", sum.checksum());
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

bool is_system_library(const fs::path& path) {
  return std::ranges::any_of(std::array{"lib", "lib32", "lib64", "libx32"}, [&](const char* name) {
    return lies_in(path, fs::path("/") / name) || lies_in(path, fs::path("/usr") / name);
  });
}

bool is_library_name(const fs::path& path) {
  static const Pattern library(R"([.]so($|[.][0-9]))");
  return library.matches(path.filename());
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
    draft = target.parent_path() / fmt::format(".tare-{}.draft", unique_word());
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
