// Which compilers built the loops of the loaded program.
#pragma once

#include <gpurt/abi.h>

namespace gpurt::core {

class LoopCompilers {
 public:
  // Reads the ELF notes that loops leave. Unlike a constructor, a note is there before any code has run,
  // whatever the order of files and libraries.
  static LoopCompilers inProcess() noexcept;

  bool any() const noexcept { return bits_ != 0; }
  bool has(gpurt_abi_backend backend) const noexcept { return (bits_ >> backend & 1U) != 0; }

 private:
  unsigned bits_ = 0;
};

}  // namespace gpurt::core
