// A run-time kernel's code: compiled or found in a cache, and loaded on one device.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "backends/backend.hpp"
#include "kernels/request.hpp"
#include "kernels/signature.hpp"

namespace gpurt::core {

class Program {
 public:
  // `device` must be current.
  Program(Backend& backend, int device, const std::string& image);
  // Waits for the device, which may still be running the code.
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const detail::Signature& signature() const noexcept { return signature_; }
  // The slot's address also names the entry to the table of call sites.
  void* const& function(detail::Entry entry) const noexcept { return functions_[entry]; }

 private:
  void unload() noexcept;

  Backend& backend_;
  int device_;
  void* module_;
  detail::Signature signature_{};
  std::array<void*, detail::EntryCount> functions_{};
};

std::shared_ptr<const Program> programFor(const Request& request, Backend& backend, int device);
void precompile(const Request& request, const std::string& architecture);
void dropUnusedPrograms();

}  // namespace gpurt::core
