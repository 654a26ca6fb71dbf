#include "changes/elf_tables.hpp"

#include <gelf.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "programs/image_bytes.hpp"

namespace tare::changes {
namespace {

/// The sections that only the loader and the unwinder read.
bool is_bookkeeping(const Elf64_Shdr& header, std::string_view name) {
  constexpr std::array<Elf64_Word, 5> types = {SHT_PROGBITS, SHT_NOBITS, SHT_INIT_ARRAY,
                                               SHT_FINI_ARRAY, SHT_PREINIT_ARRAY};
  return std::ranges::count(types, header.sh_type) == 0 || name.starts_with(".eh_frame") ||
         name == ".gcc_except_table" || name == ".interp" || name == ".sframe";
}

Contents contents_of(const Elf64_Shdr& header, std::string_view name) {
  if ((header.sh_flags & SHF_EXECINSTR) != 0) return Contents::code;
  const bool only_loader_writes = name.ends_with(".rel.ro") || name.starts_with(".got");
  return (header.sh_flags & SHF_WRITE) == 0 || only_loader_writes ? Contents::constants
                                                                  : Contents::variables;
}

class TableReader {
 public:
  // The library only reads the bytes.
  explicit TableReader(std::string_view file)
      : file_(file), elf_(elf_memory(const_cast<char*>(file.data()), file.size()), elf_end) {}

  ElfTables read() {
    const Elf64_Ehdr* const header = elf64_getehdr(elf_.get());
    const auto machine = programs::machine_of(header == nullptr ? EM_NONE : header->e_machine);
    if (!machine) throw Opaque("it is no program for x86-64 or 64-bit Arm");
    tables_.machine = *machine;
    for (Elf_Scn* each = nullptr; (each = elf_nextscn(elf_.get(), each)) != nullptr;)
      read_section(each, name_in(header->e_shstrndx, elf64_getshdr(each)->sh_name));
    std::ranges::sort(tables_.sections, {}, &Section::start);
    std::ranges::sort(tables_.symbols, {}, [](auto& one) { return std::tie(one.start, one.name); });
    if (tables_.sections.empty()) throw Opaque("it has no section headers");
    read_code_segment(header->e_phnum);
    if (header->e_type == ET_EXEC) find_absolute_pointers();
    for (const std::uint64_t address : in_place_) tables_.pointers[address] = {word_at(address)};
    return std::move(tables_);
  }

 private:
  std::string_view name_in(std::size_t table, std::size_t offset) const {
    const char* const name = elf_strptr(elf_.get(), table, offset);
    return name == nullptr ? "" : name;
  }

  template <class Entry>
  static std::span<const Entry> entries_of(Elf_Scn* section) {
    const Elf_Data* const data = elf_getdata(section, nullptr);
    if (data == nullptr) return {};
    return {static_cast<const Entry*>(data->d_buf), data->d_size / sizeof(Entry)};
  }

  std::uint64_t word_at(std::uint64_t address) const {
    std::uint64_t word = 0;
    tables_.bytes_of({address, address + sizeof word})
        .copy(reinterpret_cast<char*>(&word), sizeof word);
    return word;
  }

  void read_section(Elf_Scn* section, std::string_view name) {
    const Elf64_Shdr& header = *elf64_getshdr(section);
    if (header.sh_type == SHT_SYMTAB) tables_.symbols = symbols_in(section);
    if ((header.sh_flags & SHF_ALLOC) == 0) return;
    if (header.sh_type == SHT_DYNSYM) tables_.exported = symbols_in(section);
    if (header.sh_type == SHT_RELA) read_relocations(section);
    if (header.sh_type == programs::packed_relocations)
      in_place_ = programs::unpacked(entries_of<std::uint64_t>(section));
    if (is_bookkeeping(header, name) || header.sh_size == 0) return;
    const std::string_view bytes =
        header.sh_type == SHT_NOBITS ? "" : file_.substr(header.sh_offset, header.sh_size);
    if ((header.sh_flags & SHF_TLS) != 0) {
      if (bytes.empty()) return;
      tables_.thread_locals = bytes;
    }
    tables_.sections.push_back({{header.sh_addr, header.sh_addr + header.sh_size},
                                name,
                                bytes,
                                contents_of(header, name),
                                std::max<std::uint64_t>(header.sh_addralign, 1)});
  }

  std::vector<Symbol> symbols_in(Elf_Scn* table) const {
    std::vector<Symbol> symbols;
    std::string_view source;
    for (const Elf64_Sym& entry : entries_of<Elf64_Sym>(table)) {
      const int type = ELF64_ST_TYPE(entry.st_info);
      const std::string_view name = name_in(elf64_getshdr(table)->sh_link, entry.st_name);
      if (type == STT_FILE) source = name;
      const bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
      // Every static object's destructor is registered with this word, whose symbol has no size.
      const std::uint64_t size = name == "__dso_handle" ? sizeof(void*) : entry.st_size;
      if (entry.st_shndx == SHN_UNDEF || !(is_function || (type == STT_OBJECT && size != 0)))
        continue;
      symbols.push_back({{entry.st_value, entry.st_value + size},
                         name,
                         ELF64_ST_BIND(entry.st_info) == STB_LOCAL ? source : "",
                         is_function});
    }
    return symbols;
  }

  void read_relocations(Elf_Scn* section) {
    Elf_Scn* const table = elf_getscn(elf_.get(), elf64_getshdr(section)->sh_link);
    const auto symbols = entries_of<Elf64_Sym>(table);
    for (const Elf64_Rela& entry : entries_of<Elf64_Rela>(section)) {
      const auto type = ELF64_R_TYPE(entry.r_info);
      const std::size_t symbol = ELF64_R_SYM(entry.r_info);
      Pointer& pointer = tables_.pointers[entry.r_offset];
      pointer.address = static_cast<std::uint64_t>(entry.r_addend);
      if (symbol != 0 && symbol < symbols.size())
        pointer.symbol = name_in(elf64_getshdr(table)->sh_link, symbols[symbol].st_name);
      pointer.is_thread_local = type == R_X86_64_DTPMOD64 || type == R_X86_64_DTPOFF64 ||
                                type == R_X86_64_TPOFF64 || type == R_X86_64_TLSDESC ||
                                (type >= R_AARCH64_TLS_DTPMOD && type <= R_AARCH64_TLSDESC);
      if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE)
        tables_.resolvers.push_back(pointer.address);
    }
  }

  void read_code_segment(std::size_t count) {
    const Elf64_Phdr* const segments = elf64_getphdr(elf_.get());
    for (const Elf64_Phdr& segment : std::span(segments, segments == nullptr ? 0 : count)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
      if (tables_.code.end != 0) throw Opaque("its code is in several segments");
      const std::uint64_t into_page = segment.p_vaddr % getpagesize();
      tables_.code = {segment.p_vaddr - into_page, segment.p_vaddr + segment.p_filesz};
      tables_.code_bytes = file_.substr(segment.p_offset - into_page, tables_.code.size());
    }
  }

  /// Such a program has no table of its own pointers.
  void find_absolute_pointers() {
    tables_.absolute = {tables_.sections.front().start, tables_.sections.back().end + 1};
    for (const Section& section : tables_.sections) {
      if (section.contents == Contents::code || section.bytes.empty()) continue;
      for (std::uint64_t at = (section.start + 7) / 8 * 8; at + 8 <= section.end; at += 8) {
        if (tables_.absolute.contains(word_at(at))) tables_.pointers.try_emplace(at, word_at(at));
      }
    }
  }

  std::string_view file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::vector<std::uint64_t> in_place_;  ///< The pointers whose values are in the file's own words.
  ElfTables tables_;
};

}  // namespace

const Section* ElfTables::section_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(sections, address, {}, &Section::start);
  return after != sections.begin() && after[-1].contains(address) ? &after[-1] : nullptr;
}

std::string_view ElfTables::bytes_of(Extent extent) const {
  const Section* const section = section_at(extent.start);
  if (section == nullptr || section->bytes.empty()) return {};
  return section->bytes.substr(extent.start - section->start, extent.size());
}

ElfTables read_tables(std::string_view file) try {
  elf_version(EV_CURRENT);
  return TableReader(file).read();
} catch (const std::out_of_range&) {
  throw Opaque("it is cut short");
}

}  // namespace tare::changes
