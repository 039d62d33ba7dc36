#include "backends/loop_compilers.hpp"

#include <link.h>

#include <cstring>

namespace gpurt::core {
namespace {

unsigned compilersInNotes(const char* notes, std::size_t bytes, std::size_t alignment) noexcept {
  constexpr char Owner[] = "gpurt";
  const auto padded = [alignment](std::size_t size) {
    return (size + alignment - 1) / alignment * alignment;
  };
  unsigned bits = 0;
  ElfW(Nhdr) note{};
  for (std::size_t at = 0; at + sizeof note + sizeof Owner <= bytes;) {
    std::memcpy(&note, notes + at, sizeof note);
    const bool ours =
        note.n_namesz == sizeof Owner && std::memcmp(notes + at + sizeof note, Owner, sizeof Owner) == 0;
    if (ours && note.n_type <= GPURT_ABI_HIP) bits |= 1U << note.n_type;
    at = padded(padded(at + sizeof note + note.n_namesz) + note.n_descsz);
  }
  return bits;
}

int scanObject(dl_phdr_info* object, std::size_t /*size*/, void* bits) noexcept {
  for (int index = 0; index < object->dlpi_phnum; ++index) {
    const ElfW(Phdr)& segment = object->dlpi_phdr[index];
    if (segment.p_type != PT_NOTE) continue;
    *static_cast<unsigned*>(bits) |=
        compilersInNotes(reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr), segment.p_memsz,
                         segment.p_align == 8 ? 8 : 4);
  }
  return 0;
}

}  // namespace

LoopCompilers LoopCompilers::inProcess() noexcept {
  LoopCompilers compilers;
  dl_iterate_phdr(scanObject, &compilers.bits_);
  return compilers;
}

}  // namespace gpurt::core
