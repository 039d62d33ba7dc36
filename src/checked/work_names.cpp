#include "checked/work_names.hpp"

#include <utility>

#include "base/error.hpp"

namespace gpurt::core {
namespace {

thread_local const CallName* currentCall = nullptr;
thread_local const gpurt_abi_loop* currentLoop = nullptr;

}  // namespace

CallName::CallName(const char* call, const char* file, int line) noexcept
    : call_(call), file_(file), line_(line), outer_(std::exchange(currentCall, this)) {}

CallName::~CallName() { currentCall = outer_; }

std::string CallName::current() {
  const CallName* name = currentCall;
  if (name == nullptr) return "a copy";
  return name->file_ != nullptr ? format("%s at %s:%d", name->call_, name->file_, name->line_) : name->call_;
}

RunningWork::RunningWork(const gpurt_abi_loop& loop) noexcept : outer_(std::exchange(currentLoop, &loop)) {}

RunningWork::~RunningWork() { currentLoop = outer_; }

const gpurt_abi_loop* runningWork() noexcept { return currentLoop; }

}  // namespace gpurt::core
