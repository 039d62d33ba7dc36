#include "checked/race_fibers.hpp"

#include <dlfcn.h>

namespace gpurt::core {
namespace {

template <class Function>
Function* find(const char* name) noexcept {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

// The library is not linked with the sanitizer, which only the application brings.
struct Sanitizer {
  void* (*create)(unsigned) = find<void*(unsigned)>("__tsan_create_fiber");
  void (*destroy)(void*) = find<void(void*)>("__tsan_destroy_fiber");
  void* (*current)() = find<void*()>("__tsan_get_current_fiber");
  void (*switchTo)(void*, unsigned) = find<void(void*, unsigned)>("__tsan_switch_to_fiber");
  void (*acquire)(void*) = find<void(void*)>("__tsan_acquire");
  void (*release)(void*) = find<void(void*)>("__tsan_release");
};

constexpr unsigned InOrder = 0;
constexpr unsigned InNoOrder = 1;

const Sanitizer& sanitizer() noexcept {
  static const Sanitizer found;
  return found;
}

}  // namespace

RaceFiber::RaceFiber() noexcept {
  if (sanitizer().create != nullptr) fiber_ = sanitizer().create(0);
}

RaceFiber::~RaceFiber() {
  if (fiber_ != nullptr) sanitizer().destroy(fiber_);
}

void RaceFiber::enter() noexcept {
  if (fiber_ == nullptr) return;
  outer_ = sanitizer().current();
  sanitizer().switchTo(fiber_, InOrder);
}

void RaceFiber::leave() noexcept {
  if (fiber_ == nullptr) return;
  sanitizer().release(this);
  sanitizer().switchTo(outer_, InNoOrder);
}

void RaceFiber::join() noexcept {
  if (fiber_ != nullptr) sanitizer().acquire(this);
}

}  // namespace gpurt::core
