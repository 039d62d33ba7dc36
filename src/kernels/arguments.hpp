// Makes the arguments of a run-time kernel, and checks them against its signature.
#pragma once

#include <cstddef>

#include "backends/backend.hpp"
#include "kernels/signature.hpp"
#include "memory/view.hpp"

namespace gpurt::core {

// Given nonsense, these make an argument that every launch refuses.
gpurt_arg valueArgument(const void* value, gpurt_type type) noexcept;
gpurt_arg structArgument(const void* value, std::size_t bytes) noexcept;
gpurt_arg arrayArgument(const void* array, gpurt_type type) noexcept;
gpurt_arg structArrayArgument(const void* array, std::size_t elementBytes) noexcept;
gpurt_arg viewArgument(const gpurt_view* view) noexcept;

struct KernelCall {
  const gpurt_kernel* kernel;
  const gpurt_arg* args;
  std::size_t count;
  gpurt_stream* stream;
  bool byTeams = false;
};

// What messages call a kernel. One that is written in Fortran has a description of each parameter.
struct KernelNames {
  const char* kernel;
  const char* const* inFortran;
};

// Refuses more indices than the function can take.
void checkRank(const char* kernel, const detail::Signature& signature, int rank);

class ArgumentBlock {
 public:
  // An entry point takes this much more than its parameters do, so that its block is never empty.
  static constexpr unsigned SpareBytes = 8;

  ArgumentBlock(Backend& backend, const KernelNames& names, const detail::Signature& signature, int rank,
                const AnyBounds& box, const KernelCall& call);
  const void* data() const noexcept { return bytes_; }

 private:
  alignas(8) char bytes_[detail::MostArgumentBytes + SpareBytes];
};

}  // namespace gpurt::core
