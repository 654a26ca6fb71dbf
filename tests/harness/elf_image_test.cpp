// Damaged files. end_to_end/test_linking.py runs the sound ones.
#include "programs/elf_image.hpp"

#include <elf.h>
#include <gtest/gtest.h>

#include <cstring>
#include <random>

#include "os/files.hpp"

namespace tare::programs {
namespace {

TEST(ElfImage, ADamagedFileIsMovedOrRefusedAndNothingWorse) {
  const std::string sound = os::read_file("/bin/true");
  Elf64_Ehdr header{};
  std::memcpy(&header, sound.data(), sizeof header);
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial != 1000; ++trial) {
    std::string file = sound;
    // The headers and the loader's tables are at the two ends.
    for (int k = 0; k != 8; ++k) {
      const std::size_t place = random() % 2 == 0
                                    ? random() % 4096
                                    : header.e_shoff + random() % (file.size() - header.e_shoff);
      file[place] = static_cast<char>(random());
    }
    if (trial % 10 == 0) file.resize(random() % file.size());
    dynamic_loader_of(file);
    try {
      EXPECT_TRUE(moved_image(file, random(), LibrarySearch::as_linked).starts_with(ELFMAG));
    } catch (const Immovable&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace tare::programs
