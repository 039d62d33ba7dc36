#include "kernels/kernel.hpp"

#include <cstring>
#include <gpurt/detail/reduce_plan.hpp>
#include <gpurt/operations.hpp>
#include <map>

#include "backend_choice.hpp"
#include "devices.hpp"
#include "handle_table.hpp"
#include "kernels/arguments.hpp"
#include "loop.hpp"
#include "memory.hpp"
#include "streams.hpp"

namespace gpurt::core {
namespace {

using detail::KernelBlockSize;

struct Source {
  Request request;
  std::map<int, std::shared_ptr<const Program>> programs;  // by device, under Guarded::Programs

  const Program& programOn(Backend& backend, int device) {
    {
      const Lock lock(Guarded::Programs);
      const auto found = programs.find(device);
      if (found != programs.end()) return *found->second;
    }
    const std::shared_ptr<const Program> program = programFor(request, backend, device);
    const Lock lock(Guarded::Programs);
    return *programs.try_emplace(device, program).first->second;
  }
};

struct Kernel {
  static constexpr const char* Noun = "kernel";
  std::shared_ptr<Source> source;
};

auto& kernels() { return immortal<HandleTable<gpurt_kernel, Kernel>>(); }

// One checked call. It is the loop's functor, and its callbacks throw straight through the loop's frames.
struct Job {
  Job(const KernelCall& call, int rank, const detail::Extents& extents)
      : source(kernels().get(call.kernel).source),
        running(backend()),
        program(source->programOn(running, streamOrDefault(running, call.stream).device)),
        box(extents),
        arguments(running, source->request.name, program.signature(), rank, box, call.args, call.count),
        stream(call.stream) {}

  static Job& of(const gpurt_abi_loop* loop) noexcept { return *static_cast<Job*>(loop->context); }

  void run(Entry chosen, gpurt_abi_loop loop, unsigned itemsPerThread,
           decltype(gpurt_abi_variant::launch) launch) {
    entry = chosen;
    const auto inspect = [](const gpurt_abi_loop* described, gpurt_abi_kernel_traits* traits) -> gpurt_error {
      const Job& job = of(described);
      job.running.inspectFunction(job.program.function(job.entry), *traits);
      return GPURT_SUCCESS;
    };
    const gpurt_abi_variant variant{KernelBlockSize, 0, itemsPerThread, 0, launch, inspect};
    loop.size = sizeof loop;
    loop.compiled_for = running.id();
    loop.variant_count = 1;
    loop.variants = &variant;
    loop.identity = static_cast<const void*>(&program.function(entry));
    loop.context = this;
    loop.stream = stream;
    loop.label = loop.file = source->request.name.c_str();
    runLoop(loop);
  }

  template <class... Rest>
  gpurt_error queue(Entry chosen, Grid grid, const gpurt_abi_launch& launch, Rest... rest) {
    void* addresses[] = {arguments.data(), &rest...};
    running.launchFunction(program.function(chosen), grid, addresses, launch);
    return GPURT_SUCCESS;
  }

  template <class... Parameters>
  void callOnHost(Parameters... parameters) {
    reinterpret_cast<void (*)(const void*, Parameters...)>(program.function(entry))(arguments.data(),
                                                                                    parameters...);
  }

  std::shared_ptr<Source> source;
  Backend& running;
  const Program& program;
  detail::Extents box;
  ArgumentBlock arguments;
  gpurt_stream* stream;
  Entry entry = Loop1;
  gpurt_reduction reduction = GPURT_REDUCE_SUM;
};

gpurt_error queueRange(const gpurt_abi_loop* loop, const gpurt_abi_launch* part) {
  Job& job = Job::of(loop);
  const unsigned perBlock = KernelBlockSize * part->items_per_thread;
  const auto count = static_cast<unsigned>(part->count);
  return job.queue(Loop1, {(count + perBlock - 1) / perBlock, 1, 1, KernelBlockSize}, *part,
                   static_cast<std::uint64_t>(job.box.begin[0]) + part->first, count, perBlock);
}

gpurt_error queueBox(const gpurt_abi_loop* loop, const gpurt_abi_launch* whole) {
  Job& job = Job::of(loop);
  return detail::coverBox(job.box, KernelBlockSize, whole->items_per_thread,
                          [&](const detail::BoxPart& part, unsigned x, unsigned y, unsigned z) {
                            return job.queue(job.entry, {x, y, z, KernelBlockSize}, *whole, part);
                          });
}

template <class T>
gpurt_error queueReduction(const gpurt_abi_loop* loop, const gpurt_abi_launch* whole) {
  Job& job = Job::of(loop);
  return detail::queueReduction(*whole, KernelBlockSize, detail::ReductionShape<T>::Items, sizeof(T),
                                whole->result, [&](const detail::ReductionPass& pass, unsigned blocks) {
                                  const Entry first = pass.wide != 0 ? ReduceWide : ReduceNarrow;
                                  return job.queue(pass.partials != nullptr ? ReducePartials : first,
                                                   {blocks, 1, 1, KernelBlockSize}, *whole, pass,
                                                   job.reduction);
                                });
}

template <class T>
T reduceOnHost(Job& job, std::size_t n) {
  gpurt_abi_loop loop{};
  loop.count = n;
  loop.flags = GPURT_ABI_LOOP_CHECK_ONLY;
  job.run(ReduceNarrow, loop, 1, nullptr);

  const detail::HostReduction<T> tree(n);
  loop.count = tree.tasks();
  loop.flags = 0;
  loop.functor = &tree;
  loop.run_range = [](const gpurt_abi_loop* tasks, std::uint64_t begin, std::uint64_t end) {
    Job& own = Job::of(tasks);
    static_cast<const detail::HostReduction<T>*>(tasks->functor)
        ->runTasks(begin, end, [&](std::uint64_t first, std::uint64_t count) {
          T subtree{};
          own.callOnHost(own.reduction, first, count, static_cast<void*>(&subtree));
          return subtree;
        });
    return 0;
  };
  job.run(ReduceNarrow, loop, 1, nullptr);
  return tree.finish(T{}, [&](T a, T b) {
    if (job.reduction == GPURT_REDUCE_SUM) return Plus{}(a, b);
    return job.reduction == GPURT_REDUCE_MIN ? Min{}(a, b) : Max{}(a, b);
  });
}

template <class T>
void reduceAs(Job& job, std::size_t n, void* result) {
  T value{};
  if (job.reduction == GPURT_REDUCE_MIN) value = detail::worstFor<T>(Min{});
  if (job.reduction == GPURT_REDUCE_MAX) value = detail::worstFor<T>(Max{});
  if (job.running.isGpu()) {
    gpurt_abi_loop loop{};
    loop.count = n;
    loop.flags = GPURT_ABI_LOOP_WHOLE | GPURT_ABI_LOOP_SIGNALS;
    loop.result = &value;
    loop.result_bytes = sizeof value;
    job.run(ReduceNarrow, loop, detail::ReductionShape<T>::Items, queueReduction<T>);
  } else if (n != 0) {
    value = reduceOnHost<T>(job, n);
  }
  std::memcpy(result, &value, sizeof value);
}

}  // namespace

gpurt_kernel* createKernel(Request request) {
  auto source = std::make_shared<Source>(Source{std::move(request), {}});
  Backend& running = backend();
  source->programOn(running, useCurrentDevice(running));
  return kernels().add({source});
}

void destroyKernel(const gpurt_kernel* handle) {
  if (handle != nullptr) kernels().remove(handle);
}

detail::Extents extentsOf(int rank, const std::int64_t* begin, const std::int64_t* end) {
  if (rank < 1 || rank > 3) fail(GPURT_ERROR_INVALID_VALUE, "`rank` is %d; it must be 1, 2 or 3", rank);
  detail::Extents box{{0, 0, 0}, {1, 1, 1}};
  for (int index = 0; index < rank; ++index) {
    box.begin[axisOf(index, rank)] = begin[index];
    box.size[axisOf(index, rank)] = begin[index] < end[index] ? static_cast<std::uint64_t>(end[index]) -
                                                                    static_cast<std::uint64_t>(begin[index])
                                                              : 0;
  }
  return box;
}

void launchKernel(const KernelCall& call, int rank, const detail::Extents& box) {
  Job job(call, rank, box);
  gpurt_abi_loop loop{};
  loop.count = detail::pointsIn(box);
  loop.run_range = [](const gpurt_abi_loop* running, std::uint64_t begin, std::uint64_t end) {
    Job& own = Job::of(running);
    own.callOnHost(static_cast<const detail::Extents*>(&own.box), begin, end);
    return 0;
  };
  if (rank == 1) return job.run(Loop1, loop, detail::ItemsOfLightFunctors, queueRange);
  loop.flags = GPURT_ABI_LOOP_WHOLE;
  job.run(rank == 2 ? Loop2 : Loop3, loop, detail::MarchOfLightFunctors, queueBox);
}

void reduceKernel(const KernelCall& call, std::size_t n, gpurt_reduction reduction, void* result,
                  gpurt_type type) {
  if (reduction < GPURT_REDUCE_SUM || reduction > GPURT_REDUCE_MAX) {
    fail(GPURT_ERROR_INVALID_VALUE, "`reduction` is %d, which is no GPURT_REDUCE_ constant", reduction);
  }
  Job job(call, 1, {{0, 0, 0}, {n, 1, 1}});
  job.reduction = reduction;
  const char* name = job.source->request.name.c_str();
  const gpurt_type returned = job.program.signature().resultType;
  if (returned == GPURT_TYPE_ANY) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "%s cannot be reduced; make it return an integer or a float of 32 or 64 bits", name);
  }
  if (type != returned)
    fail(GPURT_ERROR_INVALID_VALUE, "the result is %s, but %s returns %s", typeName(type), name,
         typeName(returned));
  const std::optional<Allocation> holder = findAllocation(result);
  if ((holder ? holder->kind : backend().locate(result).kind) == MemoryKind::Device) {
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

}  // namespace gpurt::core
