#include "kernels/kernel.hpp"

#include <cstring>
#include <gpurt/detail/functor_copies.hpp>
#include <gpurt/detail/reduce_plan.hpp>
#include <map>

#include "backends/choice.hpp"
#include "backends/devices.hpp"
#include "base/handle_table.hpp"
#include "kernels/arguments.hpp"
#include "loops/loop.hpp"
#include "memory/pointers.hpp"
#include "queue/streams.hpp"

namespace gpurt::core {
namespace {

using detail::KernelBlockSize;

// One function of a source, with the code that it has needed so far.
struct Function {
  Request request;
  std::multimap<int, std::shared_ptr<const LoadedFunction>> loaded;  // by device, under Mutex::Programs

  // It lives as long as this does.
  const LoadedFunction& with(Uses wanted, Backend& backend, int device) {
    {
      const Lock lock(Mutex::Programs);
      for (auto [next, end] = loaded.equal_range(device); next != end; ++next) {
        if (next->second->has(wanted)) return *next->second;
      }
    }
    std::shared_ptr<const LoadedFunction> function = loadFunction(request, wanted, backend, device);
    const Lock lock(Mutex::Programs);
    return *loaded.emplace(device, std::move(function))->second;
  }
};

struct Kernel {
  static constexpr const char* Noun = "kernel";
  std::shared_ptr<Function> function;
};

auto& kernels() { return immortal<HandleTable<gpurt_kernel, Kernel>>(); }

// One checked call. It is the loop's functor, and its callbacks throw straight through the loop's frames. A
// copy holds all that they need, so it can run after the call has returned and the kernel has been destroyed.
struct Job {
  Job(const KernelCall& call, int rank, const detail::Extents& extents)
      : function(kernels().get(call.kernel).function),
        running(backend()),
        device(streamOrDefault(running, call.stream).device),
        code(&function->with(LikelyUses, running, device)),
        box(extents),
        arguments(running, function->request.name, code->signature, rank, box, call.args, call.count),
        stream(call.stream) {}

  static const Job& of(const gpurt_abi_loop* loop) noexcept {
    return *static_cast<const Job*>(loop->functor);
  }

  const EntryPoints<void*>& entryPoints() const noexcept { return code->entryPoints[use]; }

  void run(Use chosen, gpurt_abi_loop loop, unsigned itemsPerThread,
           decltype(gpurt_abi_variant::launch) launch) {
    use = chosen;
    // It may compile, and so must come before the loop is queued: a failure is then the launching call's.
    if (!code->has(bitOf(use))) code = &function->with(bitOf(use), running, device);
    const auto inspect = [](const gpurt_abi_loop* described, gpurt_abi_kernel_traits* traits) -> gpurt_error {
      const Job& job = of(described);
      job.running.modules.inspect(job.entryPoints().main, *traits);
      return GPURT_SUCCESS;
    };
    const gpurt_abi_variant variant{KernelBlockSize, 0, itemsPerThread, 0, launch, inspect};
    loop.size = sizeof loop;
    loop.compiled_for = running.id;
    loop.variant_count = 1;
    loop.variants = &variant;
    loop.identity = static_cast<const void*>(&entryPoints());
    loop.stream = stream;
    loop.label = loop.file = function->request.name.c_str();
    detail::lendFunctor(loop, *this);
    runLoop(loop);
  }

  template <class... Rest>
  gpurt_error queue(void* entryPoint, Grid grid, const gpurt_abi_launch& launch, const void* first,
                    Rest... rest) const {
    void* addresses[] = {const_cast<void*>(first), &rest...};
    running.modules.launch(entryPoint, grid, addresses, launch);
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
  detail::Extents box;
  ArgumentBlock arguments;
  gpurt_stream* stream;
  Use use = Loop1;
  gpurt_reduction reduction = GPURT_REDUCE_SUM;
};

int runRange(const gpurt_abi_loop* loop, std::uint64_t begin, std::uint64_t end) {
  const Job& job = Job::of(loop);
  job.callOnHost(&job.box, begin, end);
  return 0;
}

gpurt_error queueRange(const gpurt_abi_loop* loop, const gpurt_abi_launch* part) {
  const Job& job = Job::of(loop);
  const unsigned perBlock = KernelBlockSize * part->items_per_thread;
  const auto count = static_cast<unsigned>(part->count);
  return job.queue(
      job.entryPoints().main, {(count + perBlock - 1) / perBlock, 1, 1, KernelBlockSize}, *part,
      job.arguments.data(),
      detail::RangePart{static_cast<std::uint64_t>(job.box.begin[0]) + part->first, count, perBlock});
}

gpurt_error queueBox(const gpurt_abi_loop* loop, const gpurt_abi_launch* whole) {
  const Job& job = Job::of(loop);
  return detail::coverBox(job.box, KernelBlockSize, whole->items_per_thread,
                          [&](const detail::BoxPart& part, unsigned x, unsigned y, unsigned z) {
                            return job.queue(job.entryPoints().main, {x, y, z, KernelBlockSize}, *whole,
                                             job.arguments.data(), part);
                          });
}

template <class T>
gpurt_error queueReduction(const gpurt_abi_loop* loop, const gpurt_abi_launch* whole) {
  const Job& job = Job::of(loop);
  return detail::queueReduction(*whole, KernelBlockSize, detail::ReductionShape<T>::Items, sizeof(T),
                                whole->result, [&](const detail::ReductionPass& pass, unsigned blocks) {
                                  const Grid grid{blocks, 1, 1, KernelBlockSize};
                                  const EntryPoints<void*>& entries = job.entryPoints();
                                  if (pass.partials != nullptr)
                                    return job.queue(entries.partials, grid, *whole, &pass, job.reduction,
                                                     job.code->signature.resultType);
                                  return job.queue(pass.wide != 0 ? entries.wide : entries.main, grid, *whole,
                                                   job.arguments.data(), pass, job.reduction);
                                });
}

int reduceRange(const gpurt_abi_loop* loop, std::uint64_t begin, std::uint64_t end, void* value) {
  const Job& job = Job::of(loop);
  job.callOnHost(begin, end - begin, value);
  return 0;
}

template <class T>
int combine(const gpurt_abi_loop* loop, void* left, const void* right) {
  T a;
  T b;
  std::memcpy(&a, left, sizeof a);
  std::memcpy(&b, right, sizeof b);
  a = detail::combineAs(Job::of(loop).reduction, a, b);
  std::memcpy(left, &a, sizeof a);
  return 0;
}

template <class T>
void reduceAs(Job& job, std::size_t n, void* result) {
  T value{};
  if (job.reduction == GPURT_REDUCE_MIN) value = detail::worstFor<T>(Min{});
  if (job.reduction == GPURT_REDUCE_MAX) value = detail::worstFor<T>(Max{});
  gpurt_abi_loop loop{};
  loop.count = n;
  loop.flags = GPURT_ABI_LOOP_WHOLE;
  // Only the vendor's own wait prints what a kernel has printed.
  if (!job.function->request.source.mayPrint) loop.flags |= GPURT_ABI_LOOP_SIGNALS;
  loop.result = &value;
  loop.result_bytes = loop.value_bytes = sizeof value;
  loop.reduce_range = reduceRange;
  loop.combine = combine<T>;
  job.run(reductionBy(job.reduction), loop, detail::ReductionShape<T>::Items, queueReduction<T>);
  std::memcpy(result, &value, sizeof value);
}

void checkAndReduce(const KernelCall& call, std::size_t n, gpurt_reduction reduction, void* result,
                    gpurt_type type, bool& typeIsRefused) {
  if (reduction < GPURT_REDUCE_SUM || reduction > GPURT_REDUCE_MAX) {
    fail(GPURT_ERROR_INVALID_VALUE, "`reduction` is %d, which is no GPURT_REDUCE_ constant", reduction);
  }
  Job job(call, 1, {{0, 0, 0}, {n, 1, 1}});
  job.reduction = reduction;
  const char* name = job.function->request.name.c_str();
  const gpurt_type returned = job.code->signature.resultType;
  if (returned == GPURT_TYPE_ANY) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "%s cannot be reduced; make it return an integer or a float of 32 or 64 bits", name);
  }
  typeIsRefused = type != returned;
  if (typeIsRefused)
    fail(GPURT_ERROR_INVALID_VALUE, "the result is %s, but %s returns %s", typeName(type), name,
         typeName(returned));
  if (locate(job.running, result).kind == MemoryKind::Device) {
    fail(GPURT_ERROR_INVALID_VALUE, "`result` (%p) is device memory; it must be host memory", result);
  }
  switch (type) {
    case GPURT_TYPE_I32:
      return reduceAs<std::int32_t>(job, n, result);
    case GPURT_TYPE_I64:
      return reduceAs<std::int64_t>(job, n, result);
    case GPURT_TYPE_U32:
      return reduceAs<std::uint32_t>(job, n, result);
    case GPURT_TYPE_U64:
      return reduceAs<std::uint64_t>(job, n, result);
    case GPURT_TYPE_F32:
      return reduceAs<float>(job, n, result);
    default:
      return reduceAs<double>(job, n, result);
  }
}

void clearResult(void* result, gpurt_type type) noexcept {
  // Without a driver to ask, gpurt's own table still knows its device memory.
  Backend& asked = startedBackend() == nullptr || backendAbandoned() ? hostBackend() : *startedBackend();
  MemoryKind kind = MemoryKind::Host;
  attempt([&] { kind = locate(asked, result).kind; });
  if (kind != MemoryKind::Device) std::memset(result, 0, bytesOf(type));
}

}  // namespace

gpurt_kernel* createKernel(Request request) {
  auto function = std::make_shared<Function>(Function{std::move(request), {}});
  Backend& running = backend();
  function->with(LikelyUses, running, useCurrentDevice(running.devices));
  return kernels().add({function});
}

void destroyKernel(const gpurt_kernel* handle) {
  kernels().destroy(handle, [](const Kernel&) {});
}

detail::Extents extentsOf(int rank, const std::int64_t* begin, const std::int64_t* end) {
  if (rank < 1 || rank > 3) fail(GPURT_ERROR_INVALID_VALUE, "`rank` is %d; it must be 1, 2 or 3", rank);
  return detail::extentsOf(rank, begin, end);
}

void launchKernel(const KernelCall& call, int rank, const detail::Extents& box) {
  Job job(call, rank, box);
  gpurt_abi_loop loop{};
  loop.count = detail::pointsIn(box);
  loop.run_range = runRange;
  if (rank == 1) return job.run(Loop1, loop, detail::ItemsOfLightFunctors, queueRange);
  loop.flags = GPURT_ABI_LOOP_WHOLE;
  job.run(loopOfRank(static_cast<unsigned>(rank)), loop, detail::MarchOfLightFunctors, queueBox);
}

void reduceKernel(const KernelCall& call, std::size_t n, gpurt_reduction reduction, void* result,
                  gpurt_type type) {
  bool typeIsRefused = false;
  try {
    checkAndReduce(call, n, reduction, result, type, typeIsRefused);
  } catch (...) {
    // Not beforehand: the kernel may read what the result replaces.
    // A refused type may be wider than `*result`.
    if (!typeIsRefused) clearResult(result, type);
    throw;
  }
}

}  // namespace gpurt::core
