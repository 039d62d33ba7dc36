#include "kernels/reduction.hpp"

#include <array>
#include <cstring>
#include <gpurt/detail/reduce_plan.hpp>

#include "backends/choice.hpp"
#include "base/types.hpp"
#include "memory/copy.hpp"
#include "memory/pointers.hpp"

namespace gpurt::core {
namespace {

using detail::KernelBlockSize;

static_assert(detail::MostArgumentBytesBesideLargeBox + 2 * sizeof(std::uint64_t) +
                  sizeof(detail::ReductionPass) + sizeof(detail::BoxPoints<GPURT_MAX_RANK>) <=
              4096);

gpurt_error queuePasses(const gpurt_abi_loop* loop, const gpurt_abi_launch* whole) {
  const Job& job = Job::of(loop);
  const EntryPoints<void*>& entries = job.entryPoints();
  const auto queuePass = [&](const detail::ReductionPass& pass, unsigned blocks) {
    const Grid grid{blocks, 1, 1, KernelBlockSize};
    if (!pass.callsFunctor())
      return job.queue(entries.partials, grid, *whole, pass, job.reductions, job.code->signature.resultType);
    void* const entry = pass.wide != 0 ? entries.wide : entries.main;
    if (!isOverBox(job.use)) return job.queue(entry, grid, *whole, job.arguments, pass, job.reductions);
    return job.withBounds<1>([&](const auto& box) {
      return job.queue(entry, grid, *whole, job.arguments, pass, job.reductions, detail::pointsOf(box));
    });
  };
  return detail::queueReduction(*whole, KernelBlockSize, isOverBox(job.use) ? detail::FewPoints : UINT64_MAX,
                                loop->value_bytes, loop->result_bytes != 0 ? whole->result : loop->out,
                                queuePass);
}

int reduceRange(const gpurt_abi_loop* loop, std::uint64_t begin, std::uint64_t end, void* value) {
  const Job& job = Job::of(loop);
  job.callOnHost(&job.box, job.reductions, begin, end - begin, value);
  return 0;
}

template <class T>
int combine(const gpurt_abi_loop* loop, void* left, const void* right) {
  for (unsigned place = 0; place < loop->value_bytes / sizeof(T); ++place) {
    T a;
    T b;
    std::memcpy(&a, static_cast<const char*>(left) + place * sizeof a, sizeof a);
    std::memcpy(&b, static_cast<const char*>(right) + place * sizeof b, sizeof b);
    a = detail::combineAs(detail::reductionAt(Job::of(loop).reductions, place), a, b);
    std::memcpy(static_cast<char*>(left) + place * sizeof a, &a, sizeof a);
  }
  return 0;
}

Use useFor(const Job& job, const Results& results) {
  const bool isPlain = job.rank == 1 && job.box.begin[0] == 0 && job.code->signature.results == 0;
  if (isPlain) return reductionOverRange(job.reductions);
  const bool isOneOperation = results.count == 1 || job.reductions == GPURT_REDUCE_SUM;
  return reductionOverBox(static_cast<unsigned>(job.rank), isOneOperation ? job.reductions : MixedReductions);
}

template <class T>
void reduceAs(Job& job, const Results& results) {
  // By gpurt_reduction. A queued copy may read them long after the call.
  static const T identities[] = {T{}, detail::worstFor<T>(Min{}), detail::worstFor<T>(Max{})};
  std::array<T, detail::MostValues> values{};
  for (std::size_t place = 0; place < results.count; ++place) {
    const T& identity = identities[results.reductions[place]];
    values[place] = identity;
    if (results.onDevice && job.box.points() == 0)
      copyRows(Rows::flat(static_cast<T*>(results.values) + place, &identity, sizeof(T)),
               GPURT_MEMCPY_DEFAULT, job.stream);
  }
  gpurt_abi_loop loop{};
  loop.flags = GPURT_ABI_LOOP_WHOLE;
  // Only the vendor's own wait prints what a kernel has printed.
  if (!job.function->mayPrint()) loop.flags |= GPURT_ABI_LOOP_SIGNALS;
  loop.value_bytes = results.count * sizeof(T);
  loop.out = results.onDevice ? results.values : nullptr;
  loop.result = values.data();
  loop.result_bytes = results.onDevice ? 0 : loop.value_bytes;
  loop.reduce_range = reduceRange;
  loop.combine = combine<T>;
  job.run(useFor(job, results), loop, detail::wideItemsOf(loop.value_bytes), queuePasses);
  std::memcpy(results.values, values.data(), loop.result_bytes);
}

void checkOperations(const Results& results) {
  if (results.count == 0 || results.count > detail::MostValues)
    fail(GPURT_ERROR_INVALID_VALUE, "`value_count` is %zu; it must be from 1 to %u", results.count,
         detail::MostValues);
  for (std::size_t place = 0; place < results.count; ++place) {
    const gpurt_reduction reduction = results.reductions[place];
    if (reduction < GPURT_REDUCE_SUM || reduction > GPURT_REDUCE_MAX)
      fail(GPURT_ERROR_INVALID_VALUE, "`reduction` is %d, which is no GPURT_REDUCE_ constant", reduction);
  }
}

void checkReducible(const Job& job, const Results& results) {
  const detail::Signature& signature = job.code->signature;
  if (signature.resultType == GPURT_TYPE_ANY) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "%s cannot be reduced; make it return an integer or a float of 32 or 64 bits, or a gpurt::Values of "
         "up to %u of one such type",
         job.name(), detail::MostValues);
  }
  const unsigned returned = std::max(1U, signature.results);
  if (results.count != returned) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "%s returns %u value%s, but the call reduces %zu; give a reduction and a result for each",
         job.name(), returned, returned == 1 ? "" : "s", results.count);
  }
}

void checkPlace(Backend& backend, const Results& results) {
  if (!results.onDevice) {
    if (locate(backend, results.values).kind != MemoryKind::Device) return;
    fail(GPURT_ERROR_INVALID_VALUE, "`result` (%p) is device memory; it must be host memory", results.values);
  }
  const std::string problem = whyLoopsCannotReach(backend, results.values);
  if (!problem.empty())
    fail(GPURT_ERROR_INVALID_VALUE, "`results` is %s; pass live device, managed or mapped memory",
         problem.c_str());
  // The loop checks this too, but an empty box stores its identities before that.
  if (const std::optional<Allocation> holder = findAllocation(results.values))
    requireInside(*holder, "results", results.values, results.count * bytesOf(results.type));
}

void checkAndReduce(const KernelCall& call, int rank, const AnyBounds& box, const Results& results,
                    bool& typeIsRefused) {
  checkOperations(results);
  Job job(functionOf(call.kernel), call, rank, box);
  checkReducible(job, results);
  const gpurt_type returned = job.code->signature.resultType;
  typeIsRefused = results.type != returned;
  if (typeIsRefused)
    fail(GPURT_ERROR_INVALID_VALUE, "the result is %s, but %s returns %s", typeName(results.type), job.name(),
         typeName(returned));
  checkPlace(job.running, results);
  for (std::size_t place = 0; place < results.count; ++place)
    job.reductions |= static_cast<unsigned>(results.reductions[place]) << 2 * place;
  switch (returned) {
    case GPURT_TYPE_I32:
      return reduceAs<std::int32_t>(job, results);
    case GPURT_TYPE_I64:
      return reduceAs<std::int64_t>(job, results);
    case GPURT_TYPE_U32:
      return reduceAs<std::uint32_t>(job, results);
    case GPURT_TYPE_U64:
      return reduceAs<std::uint64_t>(job, results);
    case GPURT_TYPE_F32:
      return reduceAs<float>(job, results);
    default:
      return reduceAs<double>(job, results);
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

void reduceKernel(const KernelCall& call, std::size_t n, gpurt_reduction reduction, void* result,
                  gpurt_type type) {
  bool typeIsRefused = false;
  try {
    checkAndReduce(call, 1, rangeOf(n), {&reduction, 1, result, type, false}, typeIsRefused);
  } catch (...) {
    // Not beforehand: the kernel may read what the result replaces.
    // A refused type may be wider than `*result`.
    if (!typeIsRefused) clearResult(result, type);
    throw;
  }
}

void reduceKernelOverBox(const KernelCall& call, int rank, const AnyBounds& box, const Results& results) {
  required(results.reductions, "reductions");
  required(static_cast<char*>(results.values), "results");
  bool typeIsRefused = false;
  checkAndReduce(call, rank, box, results, typeIsRefused);
}

}  // namespace gpurt::core
