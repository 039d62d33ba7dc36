#pragma once

#include <gpurt/gpurt.h>

#include <utility>

namespace gpurt::detail {

// Owns a C handle. <memory> would do, but it would add a third to the compile time of a small file.
template <class T, gpurt_error (*Destroy)(T*)>
class Handle {
 public:
  Handle() = default;
  Handle(Handle&& other) noexcept : pointer(std::exchange(other.pointer, nullptr)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(pointer, other.pointer);
    return *this;
  }
  ~Handle() { Destroy(pointer); }

  T* pointer = nullptr;
};

}  // namespace gpurt::detail
