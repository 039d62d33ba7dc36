// Every block that gpurt holds, in use or cached, by address. The caller locks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "backends/backend.hpp"

namespace gpurt::core {

struct Allocation {
  char* pointer = nullptr;
  std::size_t bytes = 0;  // as asked for
  void* block = nullptr;  // what the back end gave, which starts earlier if the alignment was raised
  std::size_t capacity = 0;
  MemoryKind kind = MemoryKind::Unknown;
  int device = 0;
  bool live = true;
  bool usedByOtherDevice = false;
  char label[46] = {};

  void reuseFor(std::size_t newBytes, MemoryKind newKind) noexcept {
    bytes = newBytes;
    kind = newKind;
    live = true;
    usedByOtherDevice = false;
    label[0] = 0;
  }
  void setLabel(const char* text) noexcept;
  std::size_t offsetOf(const void* address) const noexcept {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(pointer);
  }
  bool holds(const void* address, std::size_t count) const noexcept {
    return offsetOf(address) <= bytes && count <= bytes - offsetOf(address);
  }
  // The bytes from `pointer` to the end of the block. Blocks are aligned, so the slack after one is nobody
  // else's.
  std::size_t reach() const noexcept {
    if (kind == MemoryKind::Registered) return capacity;
    return alignedUp(capacity) - static_cast<std::size_t>(pointer - static_cast<char*>(block));
  }
  // Such as "the 4096-byte device allocation at 0x7f00".
  std::string description() const;
};

const char* kindName(MemoryKind kind) noexcept;

class AllocationTable {
 public:
  // The reference lasts until erase.
  Allocation& insert(const Allocation& allocation);
  void erase(const void* pointer);
  Allocation* holding(const void* address) noexcept;
  Allocation* overlapping(const void* address, std::size_t bytes) noexcept;

  template <class Visit>
  void forEach(const Visit& visit) const {
    for (const auto& entry : byAddress_) visit(entry.second);
  }

 private:
  std::map<std::uintptr_t, Allocation> byAddress_;
};

}  // namespace gpurt::core
