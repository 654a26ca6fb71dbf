// Position-independent code refers to its data by distance, so it moves with it unchanged. Only the
// tables that the loader reads hold addresses, and the shift is added to each of those.
#include "programs/elf_image.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

namespace tare::programs {
namespace {

constexpr std::uint64_t page = 4096;
constexpr std::uint64_t largest_arm_page = 64 << 10;
constexpr std::uint64_t largest_alignment = page / 4;

constexpr Elf64_Sxword packed_table_tag = 36;  // The headers before glibc 2.36 do not name it.
constexpr Elf64_Sxword last_arm_flag = DT_LOPROC + 5;

bool is_elf64(std::string_view file) { return file.starts_with(ELFMAG "\2"); }

std::uint64_t rounded_up(std::uint64_t size, std::uint64_t unit) {
  return (size + unit - 1) / unit * unit;
}

bool holds_an_address(Elf64_Sxword tag) {
  constexpr std::array<Elf64_Sxword, 15> tags = {
      DT_PLTGOT,  DT_HASH,       DT_STRTAB,     DT_SYMTAB,        DT_RELA,
      DT_INIT,    DT_FINI,       DT_JMPREL,     DT_VERSYM,        DT_VERDEF,
      DT_VERNEED, DT_INIT_ARRAY, DT_FINI_ARRAY, DT_PREINIT_ARRAY, packed_table_tag};
  return std::ranges::count(tags, tag) != 0 || (tag >= DT_ADDRRNGLO && tag <= DT_ADDRRNGHI);
}

/// The new file is laid out as in memory. Two segments that come to share a page then agree on
/// what is in it. Extra pages in front hold the new headers, and the loose functions.
class MovedImage {
 public:
  MovedImage(std::string_view file, std::uint64_t random, const Scattering& scattering)
      : file_(file) {
    if (is_elf64(file)) header_ = entry_at<Elf64_Ehdr>(file, 0);
    if (!machine_of(header_.e_machine))
      throw Immovable("only code for x86-64 and 64-bit Arm can be moved");
    if (header_.e_type != ET_DYN) throw Immovable("it is not position-independent; link with -pie");
    segments_ = table_at<Elf64_Phdr>(file, header_.e_phoff, header_.e_phnum);
    read_sections();
    const std::uint64_t within_page = random % (page / alignment_) * alignment_;
    const std::uint64_t front = page + scattering.room();
    shift_ = is_for_arm(file) ? rounded_up(front + within_page, largest_arm_page)
                              : rounded_up(front, page) + within_page;
    copy_segments();
    const auto first = std::ranges::find(segments_, PT_LOAD, &Elf64_Phdr::p_type);
    const auto index = std::ranges::find(segments_, PT_GNU_EH_FRAME, &Elf64_Phdr::p_type);
    // The pages in front are part of the first segment, which then must be able to hold code.
    if (scattering.room() != 0 && index != segments_.end() && first != segments_.end() &&
        first->p_vaddr == 0 && (first->p_flags & PF_W) == 0)
      scatter(scattering, machine_of(header_.e_machine).value(), image_, shift_, index->p_vaddr,
              page + within_page / cache_line * cache_line);
  }

  std::string finish(LibrarySearch search) {
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type == SHT_DYNAMIC) move_dynamic_entries(section, search);
      if (section.sh_type == SHT_DYNSYM) move_symbols(section);
      if (section.sh_type == SHT_RELA) move_relocations(section);
      if (section.sh_type == packed_relocations) move_packed_relocations(section);
    }
    write_headers();
    return std::move(image_);
  }

 private:
  void read_sections() {
    sections_ = table_at<Elf64_Shdr>(file_, header_.e_shoff, header_.e_shnum);
    if (header_.e_shstrndx >= sections_.size()) throw Immovable("it has no section headers");
    const Elf64_Shdr& names = sections_[header_.e_shstrndx];
    if (part_of(file_, names.sh_offset, names.sh_size).find(".nv_fatbin") != std::string::npos)
      throw Immovable("it holds CUDA code");
    std::erase_if(sections_, [](auto& section) { return (section.sh_flags & SHF_ALLOC) == 0; });
    for (const Elf64_Shdr& section : sections_) {
      if (!is_for_arm(file_)) alignment_ = std::max(alignment_, section.sh_addralign);
      if ((section.sh_flags & SHF_EXECINSTR) != 0)
        end_of_code_ = std::max(end_of_code_, section.sh_addr + section.sh_size);
    }
    if (alignment_ > largest_alignment)
      throw Immovable(fmt::format("something in it is aligned to {} bytes", alignment_));
  }

  void copy_segments() {
    std::uint64_t clear_of_data = 0;
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type != PT_LOAD) continue;
      const std::string_view bytes = part_of(file_, segment.p_offset, segment.p_filesz);
      if (segment.p_vaddr > largest_image || segment.p_vaddr + bytes.size() > largest_image)
        throw Immovable(fmt::format("it loads over {} MB", largest_image >> 20));
      // A shared page gets the rights of the later segment.
      const bool writable = (segment.p_flags & PF_W) != 0;
      if (segment.p_vaddr < (writable ? end_of_code_ + page : clear_of_data))
        throw Immovable("its code and its data would share a page");
      if (writable) clear_of_data = segment.p_vaddr + segment.p_memsz + page;
      image_.resize(segment.p_vaddr + shift_);
      image_ += bytes;
    }
  }

  /// `address` is the one in the original.
  template <class Entry, class Change>
  void edit(std::uint64_t address, const Change& change) {
    edit_entry<Entry>(image_, address + shift_, change);
  }

  template <class Entry, class Change>
  void edit_each(const Elf64_Shdr& section, const Change& change) {
    for (std::uint64_t k = 0; k != section.sh_size / sizeof(Entry); ++k) {
      edit<Entry>(section.sh_addr + k * sizeof(Entry), change);
    }
  }

  void move_pointer(std::uint64_t address) {
    edit<Elf64_Addr>(address, [&](Elf64_Addr& pointer) { pointer += shift_; });
  }

  void move_dynamic_entries(const Elf64_Shdr& section, LibrarySearch search) {
    edit_each<Elf64_Dyn>(section, [&](Elf64_Dyn& entry) {
      const bool is_flag = is_for_arm(file_) && entry.d_tag <= last_arm_flag;
      if (entry.d_tag == DT_REL || (entry.d_tag >= DT_LOPROC && !is_flag))
        throw Immovable("it has a table that tare does not know");
      if (holds_an_address(entry.d_tag)) entry.d_un.d_ptr += shift_;
      if (entry.d_tag == DT_RPATH && search == LibrarySearch::environment_first)
        entry.d_tag = DT_RUNPATH;
    });
  }

  void move_symbols(const Elf64_Shdr& section) {
    edit_each<Elf64_Sym>(section, [&](Elf64_Sym& symbol) {
      const bool is_address =
          symbol.st_shndx != SHN_ABS && ELF64_ST_TYPE(symbol.st_info) != STT_TLS;
      if (is_address && symbol.st_value != 0) symbol.st_value += shift_;
    });
  }

  void move_relocations(const Elf64_Shdr& section) {
    edit_each<Elf64_Rela>(section, [&](Elf64_Rela& relocation) {
      const auto type = ELF64_R_TYPE(relocation.r_info);
      if (type == R_X86_64_RELATIVE || type == R_X86_64_IRELATIVE || type == R_AARCH64_RELATIVE ||
          type == R_AARCH64_IRELATIVE)
        relocation.r_addend += static_cast<std::int64_t>(shift_);
      // Until a function is first called, its slot points at the code that looks it up.
      if (type == R_X86_64_JUMP_SLOT || type == R_AARCH64_JUMP_SLOT)
        move_pointer(relocation.r_offset);
      relocation.r_offset += shift_;
    });
  }

  void move_packed_relocations(const Elf64_Shdr& section) {
    std::vector<std::uint64_t> entries;
    edit_each<Elf64_Addr>(section, [&](Elf64_Addr& entry) {
      entries.push_back(entry);
      if (entry % 2 == 0) entry += shift_;
    });
    for (const std::uint64_t address : unpacked(entries)) move_pointer(address);
  }

  void write_headers() {
    const std::size_t table_size = segments_.size() * sizeof(Elf64_Phdr);
    if (image_.empty() || sizeof header_ + table_size > page)
      throw Immovable("it has a table that tare does not know");
    for (Elf64_Phdr& segment : segments_) {
      const bool loaded = segment.p_type == PT_LOAD;
      if (loaded && (segment.p_flags & PF_W) == 0) segment.p_flags |= PF_X;
      if (loaded && segment.p_vaddr == 0) {
        segment.p_filesz += shift_;
        segment.p_memsz += shift_;
      } else {
        segment.p_vaddr = segment.p_type == PT_PHDR ? sizeof header_ : segment.p_vaddr + shift_;
      }
      segment.p_offset = segment.p_paddr = segment.p_vaddr;
    }
    header_.e_entry += shift_;
    header_.e_phoff = sizeof header_;
    header_.e_shoff = header_.e_shnum = header_.e_shstrndx = 0;
    std::memcpy(image_.data(), &header_, sizeof header_);
    std::memcpy(&image_[sizeof header_], segments_.data(), table_size);
  }

  std::string_view file_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Shdr> sections_;  ///< Those that are loaded.
  std::uint64_t alignment_ = 16;
  std::uint64_t end_of_code_ = 0;
  std::uint64_t shift_ = 0;
  std::string image_;
};

}  // namespace

bool is_for_arm(std::string_view file) {
  return is_elf64(file) && file.size() >= sizeof(Elf64_Ehdr) &&
         entry_at<Elf64_Ehdr>(file, 0).e_machine == EM_AARCH64;
}

std::string_view dynamic_loader_of(std::string_view file) try {
  if (!is_elf64(file)) return {};
  const auto header = entry_at<Elf64_Ehdr>(file, 0);
  for (const auto& segment : table_at<Elf64_Phdr>(file, header.e_phoff, header.e_phnum)) {
    if (segment.p_type == PT_INTERP) return part_of(file, segment.p_offset, segment.p_filesz);
  }
  return {};
} catch (const Immovable&) {
  return {};
}

std::vector<std::string_view> without_debug_information(std::string_view file) try {
  if (!is_elf64(file)) return {file};
  const auto header = entry_at<Elf64_Ehdr>(file, 0);
  const auto sections = table_at<Elf64_Shdr>(file, header.e_shoff, header.e_shnum);
  if (header.e_shstrndx >= sections.size()) return {file};
  std::vector<std::string_view> parts = {
      part_of(file, offsetof(Elf64_Ehdr, e_entry), sizeof header.e_entry),
      part_of(file, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)),
      file.substr(header.e_shoff + sections.size() * sizeof(Elf64_Shdr))};
  for (const Elf64_Shdr& section : sections) {
    const auto is_named = [&](std::string_view start) {
      const std::uint64_t name = sections[header.e_shstrndx].sh_offset + section.sh_name;
      return name < file.size() && file.substr(name).starts_with(start);
    };
    if (section.sh_type != SHT_NOBITS && !is_named(".debug_") && !is_named(".note.gnu.build-id"))
      parts.push_back(part_of(file, section.sh_offset, section.sh_size));
  }
  return parts;
} catch (const Immovable&) {
  return {file};
}

std::string moved_image(std::string_view file, std::uint64_t random, LibrarySearch search,
                        const Scattering& scattering) {
  return MovedImage(file, random, scattering).finish(search);
}

}  // namespace tare::programs
