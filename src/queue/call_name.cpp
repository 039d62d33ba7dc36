#include "queue/call_name.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/hash.hpp"

namespace gpurt::core {
namespace {

thread_local const CallName* currentCall = nullptr;

}  // namespace

CallName::CallName(const char* call, const char* file, int line) noexcept
    : call_(call), file_(file), line_(line), outer_(std::exchange(currentCall, this)) {}

CallName::~CallName() { currentCall = outer_; }

std::string CallName::current() {
  const CallName* name = currentCall;
  if (name == nullptr) return "a copy";
  return name->file_ != nullptr ? format("%s at %s:%d", name->call_, name->file_, name->line_) : name->call_;
}

bool CallName::exists() noexcept { return currentCall != nullptr; }

std::uint64_t CallName::currentHash() noexcept {
  const CallName* name = currentCall;
  if (name == nullptr) return 0;
  const std::uint64_t place =
      mixedWith(reinterpret_cast<std::uintptr_t>(name->file_), static_cast<unsigned>(name->line_));
  return mixedWith(place, reinterpret_cast<std::uintptr_t>(name->call_));
}

}  // namespace gpurt::core
