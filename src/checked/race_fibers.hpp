// Shows ThreadSanitizer each member of a team as a thread of its own. Without the sanitizer it does nothing.
#pragma once

namespace gpurt::core {

class RaceFiber {
 public:
  RaceFiber() noexcept;
  ~RaceFiber();
  RaceFiber(const RaceFiber&) = delete;
  RaceFiber& operator=(const RaceFiber&) = delete;

  // What this thread does between these two is the fiber's. It comes after all that the thread did before,
  // but not after another fiber's work.
  void enter() noexcept;
  void leave() noexcept;
  // What the thread does from now on comes after the fiber's work.
  void join() noexcept;

 private:
  void* fiber_ = nullptr;
  void* outer_ = nullptr;
};

}  // namespace gpurt::core
