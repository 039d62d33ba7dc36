// Public handles are numbers that are never used twice, so a destroyed or invented one is recognized.
#pragma once

#include <atomic>
#include <cstdint>
#include <unordered_map>
#include <utility>

#include "base/error.hpp"
#include "base/process.hpp"

namespace gpurt::core {

// One sequence for all tables, so that an event is never taken for a stream.
inline std::uintptr_t nextHandleNumber() noexcept {
  static std::atomic<std::uintptr_t> last{0x10000};
  return last += 16;
}

template <class Handle, class Value>
class HandleTable {
 public:
  Handle* add(Value value) {
    auto* handle = reinterpret_cast<Handle*>(nextHandleNumber());
    const Lock lock(Mutex::Handles);
    values_.emplace(handle, std::move(value));
    return handle;
  }

  Value get(const Handle* handle) const {
    const Lock lock(Mutex::Handles);
    return find(handle)->second;
  }

  bool holds(const Handle* handle) const {
    const Lock lock(Mutex::Handles);
    return values_.count(handle) != 0;
  }

  // `visit` runs under the lock.
  template <class Visit>
  void forEach(const Visit& visit) const {
    const Lock lock(Mutex::Handles);
    for (const auto& entry : values_) visit(entry.second);
  }

  // Removes the entry and passes it to `finish`, outside the lock. If that throws, the entry comes back. Null
  // succeeds.
  template <class Finish>
  void destroy(const Handle* handle, const Finish& finish) {
    if (handle == nullptr) return;
    auto entry = [&] {
      const Lock lock(Mutex::Handles);
      return values_.extract(find(handle));
    }();
    try {
      finish(entry.mapped());
    } catch (...) {
      const Lock lock(Mutex::Handles);
      values_.insert(std::move(entry));
      throw;
    }
  }

 private:
  auto find(const Handle* handle) const {
    const auto found = values_.find(handle);
    if (found != values_.end()) return found;
    if (handle == nullptr) fail(GPURT_ERROR_INVALID_VALUE, "the %s is null", Value::Noun);
    fail(GPURT_ERROR_INVALID_VALUE, "%p is not a live %s: it was destroyed, or gpurt did not create it",
         static_cast<const void*>(handle), Value::Noun);
  }

  std::unordered_map<const Handle*, Value> values_;
};

}  // namespace gpurt::core
