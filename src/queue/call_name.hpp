// What reports call a copy or a fill, which has no description of its own.
#pragma once

#include <cstdint>
#include <string>

namespace gpurt::core {

// Names the copies and fills that this thread submits while it exists.
class CallName {
 public:
  explicit CallName(const char* call, const char* file = nullptr, int line = 0) noexcept;
  ~CallName();
  CallName(const CallName&) = delete;
  CallName& operator=(const CallName&) = delete;

  // Such as: Buffer::download at heat.cpp:12.
  static std::string current();
  static bool exists() noexcept;
  // It changes when that does, and is far cheaper.
  static std::uint64_t currentHash() noexcept;

 private:
  const char* call_;
  const char* file_;
  int line_;
  const CallName* outer_;
};

}  // namespace gpurt::core
