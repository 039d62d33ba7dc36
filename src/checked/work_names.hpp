// What checked mode's reports call a piece of work.
#pragma once

#include <gpurt/abi.h>

#include <string>

#include "backends/call_sites.hpp"

namespace gpurt::core {

// Names the copy or fill that this thread submits while it exists.
class CallName {
 public:
  explicit CallName(const char* call, const char* file = nullptr, int line = 0) noexcept;
  ~CallName();
  CallName(const CallName&) = delete;
  CallName& operator=(const CallName&) = delete;

  // Such as: Buffer::download at heat.cpp:12.
  static std::string current();

 private:
  const char* call_;
  const char* file_;
  int line_;
  const CallName* outer_;
};

// Marks this thread as running part of a loop while it exists.
class RunningWork {
 public:
  explicit RunningWork(const gpurt_abi_loop& loop) noexcept;
  ~RunningWork();
  RunningWork(const RunningWork&) = delete;
  RunningWork& operator=(const RunningWork&) = delete;

 private:
  const gpurt_abi_loop* outer_;
};

// Null if this thread runs none.
const gpurt_abi_loop* runningWork() noexcept;

}  // namespace gpurt::core
