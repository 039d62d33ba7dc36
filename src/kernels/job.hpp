// One checked call of a kernel.
#pragma once

#include <gpurt/detail/portable/box_grid.hpp>
#include <map>
#include <memory>
#include <variant>

#include "kernels/arguments.hpp"
#include "kernels/launch.hpp"
#include "kernels/program.hpp"

namespace gpurt::core {

// One function of a source or of a linked object, with the code that it has needed so far.
class Function {
 public:
  explicit Function(Request request);
  explicit Function(const LinkedKernel& linked);
  Function(const Function&) = delete;
  Function& operator=(const Function&) = delete;

  // The result lives as long as this does.
  const LoadedFunction& with(Uses wanted, Backend& backend, int device);

  const KernelNames& names() const noexcept { return names_; }
  bool checksBounds() const noexcept { return checksBounds_; }
  bool mayPrint() const noexcept { return mayPrint_; }

 private:
  std::variant<Request, LinkedKernel> origin_;
  KernelNames names_;
  bool checksBounds_;
  bool mayPrint_;
  std::multimap<int, std::shared_ptr<const LoadedFunction>> loaded_;  // by device, under Mutex::Programs
};

// It is the loop's functor, and its callbacks throw straight through the loop's frames. A copy holds all that
// they need, so it can run after the call has returned and the kernel has been destroyed.
struct Job {
  Job(std::shared_ptr<Function> called, const KernelCall& call, int indices, const AnyBounds& bounds);

  static const Job& of(const gpurt_abi_loop* loop) noexcept {
    return *static_cast<const Job*>(loop->functor);
  }

  const char* name() const noexcept { return function->names().kernel; }
  const EntryPoints<void*>& entryPoints() const noexcept { return code->entryPoints[use]; }

  void run(Use chosen, gpurt_abi_loop loop, unsigned itemsPerThread,
           decltype(gpurt_abi_variant::launch) launch);

  // Gives visit(bounds) the box as a Bounds of the rank that the entry points take, from `Rank` up.
  template <int Rank, class Visit>
  gpurt_error withBounds(const Visit& visit) const {
    if constexpr (Rank < GPURT_MAX_RANK) {
      if (rank > Rank) return withBounds<Rank + 1>(visit);
    }
    return visit(detail::leadingAxes<Rank>(box));
  }

  template <class... Values>
  gpurt_error queue(void* entryPoint, Grid grid, const gpurt_abi_launch& launch,
                    const Values&... values) const {
    void* addresses[] = {const_cast<void*>(addressOf(values))...};
    const std::uint32_t bytes[] = {bytesOf(values)...};
    launchOrHold(running, {entryPoint, grid, sizeof...(Values), addresses, bytes}, launch, function);
    return GPURT_SUCCESS;
  }

  template <class... Parameters>
  void callOnHost(Parameters... parameters) const {
    reinterpret_cast<void (*)(const void*, Parameters...)>(entryPoints().main)(arguments.data(),
                                                                               parameters...);
  }

  std::shared_ptr<Function> function;
  Backend& running;
  int device;
  const LoadedFunction* code;
  int rank;
  AnyBounds box;
  ArgumentBlock arguments;
  gpurt_stream* stream;
  Use use = 0;
  unsigned reductions = 0;  // two bits for each value

 private:
  template <class T>
  static const void* addressOf(const T& value) noexcept {
    return &value;
  }
  static const void* addressOf(const ArgumentBlock& block) noexcept { return block.data(); }
  template <class T>
  std::uint32_t bytesOf(const T& value) const noexcept {
    return sizeof value;
  }
  std::uint32_t bytesOf(const ArgumentBlock& /*block*/) const noexcept {
    return code->signature.bytes + ArgumentBlock::SpareBytes;
  }
};

}  // namespace gpurt::core
