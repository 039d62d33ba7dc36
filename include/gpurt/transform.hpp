/// \file
/// Element-wise transforms: `out[i] = query(in[i])`.
///
/// The query is a #GPURT_HOST_DEVICE functor that returns the output's element type. It is copied, and its
/// argument may be a copy of the element. The arrays must have the same size, and must either be the same
/// array or not overlap. All overloads are thread-safe, and errors go to the failure handler.
#pragma once

#include <cstddef>
#include <gpurt/buffer.hpp>
#include <gpurt/detail/loop.hpp>
#include <gpurt/detail/transform_kernels.hpp>
#include <gpurt/pod_vector.hpp>
#include <type_traits>
#include <vector>

/// \cond
namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

template <class Query, class In, class Out>
struct TransformBody {
  using Functor = Query;
  static constexpr unsigned ItemsPerThread = Tiling<In, Out>::Items;

  static void onHost(const gpurt_abi_loop& loop, const Query& query, std::size_t begin, std::size_t end) {
    const auto* in = static_cast<const In*>(loop.in);
    auto* out = static_cast<Out*>(loop.out);
    forEachIndex(begin, end, [&](std::size_t index) { out[index] = callOnHost(query, in[index]); });
  }

#ifdef GPURT_GPU_COMPILE
  template <unsigned BlockSize, unsigned MinResidentThreads>
  static gpurt_error launch(const gpurt_abi_loop* loop, const gpurt_abi_launch* part) {
    const auto* in = static_cast<const In*>(part->in);
    auto* out = static_cast<Out*>(part->out);
    const auto count = static_cast<unsigned>(part->count);
    if constexpr (ItemsPerThread > 1) {
      if (part->items_per_thread > 1) {
        constexpr std::size_t CacheLine = 128;
        const auto lead = static_cast<unsigned>(reinterpret_cast<uintptr_t>(out) % CacheLine / sizeof(Out));
        return launchKernel(tileKernel<BlockSize, MinResidentThreads, Query, In, Out>,
                            blocksFor(count + lead, BlockSize * ItemsPerThread), BlockSize, *part,
                            functorOf<Query>(loop), in, out, count, lead, part->trail);
      }
    }
    return launchKernel(elementKernel<BlockSize, MinResidentThreads, Query, In, Out>,
                        blocksFor(count, BlockSize), BlockSize, *part, functorOf<Query>(loop), in, out, count,
                        part->trail);
  }

  template <unsigned BlockSize, unsigned MinResidentThreads>
  static gpurt_error inspect(const gpurt_abi_loop* /*loop*/, gpurt_abi_kernel_traits* traits) {
    return inspectKernel(elementKernel<BlockSize, MinResidentThreads, Query, In, Out>, traits);
  }
#endif
};

template <class Query, class A, class B, class Out>
struct PairBody {
  struct Functor {
    Query query;
    const B* b;
  };
  static constexpr unsigned ItemsPerThread = loadsPerThread(sizeof(A) + sizeof(B), sizeof(Out));

  static void onHost(const gpurt_abi_loop& loop, const Functor& work, std::size_t begin, std::size_t end) {
    const auto* a = static_cast<const A*>(loop.in);
    auto* out = static_cast<Out*>(loop.out);
    forEachIndex(begin, end,
                 [&](std::size_t index) { out[index] = callOnHost(work.query, a[index], work.b[index]); });
  }

#ifdef GPURT_GPU_COMPILE
  template <unsigned BlockSize, unsigned MinResidentThreads>
  static gpurt_error launch(const gpurt_abi_loop* loop, const gpurt_abi_launch* part) {
    const auto& work = functorOf<Functor>(loop);
    const auto narrow = pairKernel<BlockSize, MinResidentThreads, 1, Query, A, B, Out>;
    const auto wide = pairKernel<BlockSize, MinResidentThreads, ItemsPerThread, Query, A, B, Out>;
    const unsigned loads = part->items_per_thread > 1 ? ItemsPerThread : 1;
    return launchKernel(loads > 1 ? wide : narrow, blocksFor(part->count, BlockSize * loads), BlockSize,
                        *part, work.query, static_cast<const A*>(part->in), work.b + part->first,
                        static_cast<Out*>(part->out), static_cast<unsigned>(part->count), part->trail);
  }

  template <unsigned BlockSize, unsigned MinResidentThreads>
  static gpurt_error inspect(const gpurt_abi_loop* /*loop*/, gpurt_abi_kernel_traits* traits) {
    return inspectKernel(pairKernel<BlockSize, MinResidentThreads, 1, Query, A, B, Out>, traits);
  }
#endif
};

template <class Query, class Out, class... In>
constexpr bool checkQuery() {
  if constexpr (checkFunctor<Query>()) {
    constexpr bool Plain = (std::is_trivially_copyable_v<In> && ...) && std::is_trivially_copyable_v<Out>;
    static_assert(Plain, "gpurt: element types must be trivially copyable; use plain values, not containers");
    static_assert(!std::is_const_v<Out>, "gpurt: the output is const; pass a writable span or buffer");
    constexpr bool Callable = IsCallable<Query, In...>;
    static_assert(Callable,
                  "gpurt: the query must take one element of each input, by value or const reference");
    constexpr bool Matches = std::is_same_v<ResultOf<Query, In...>, std::remove_const_t<Out>>;
    static_assert(Matches || !Callable,
                  "gpurt: the output's element type must be the query's result type; convert in the query");
    return Plain && Matches && !std::is_const_v<Out> && checkNoLongDouble<Out, In...>();
  } else {
    return false;
  }
}

template <unsigned BlockSize, unsigned MinResidentThreads, class Query, class In, class Out>
void transformSpans(const Query& query, PODSpan<In> in, PODSpan<Out> out, uint32_t flags,
                    const LoopOptions& options) {
  if constexpr (checkQuery<Query, Out, In>()) {
    examineFunctor(query, options);
    runLoop<BlockSize, MinResidentThreads, TransformBody<Query, std::remove_const_t<In>, Out>>(
        loopOverArrays(in, out, flags), query, "transform", options);
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
/// \endcond

namespace gpurt {
inline namespace GPURT_DETAIL_COMPILER {

/// Sets `out[i] = query(in[i])` on device-accessible PODSpans or Buffers, without allocating or copying.
/// Blocks unless given a stream.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Query, class Input, class Output, class = detail::ElementOf<Input>,
          class = detail::ElementOf<Output>>
void transform(const Query& query, const Input& in, Output&& out, const LoopOptions& options = {}) {
  detail::transformSpans<BlockSize, MinResidentThreads>(
      query, detail::loopSpan(in, "transform", options.caller),
      detail::loopSpan(out, "transform", options.caller), 0, options);
}

/// Sets `out[i] = query(a[i], b[i])` on PODSpans or Buffers. The output may be one of the inputs. Blocks
/// unless given a stream. For a cheap query this is faster than parallelFor(), which cannot load the next
/// elements until it has stored the previous result.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Query, class First, class Second, class Output,
          class A = std::remove_const_t<detail::ElementOf<First>>,
          class B = std::remove_const_t<detail::ElementOf<Second>>, class Out = detail::ElementOf<Output>>
void transform(const Query& query, const First& a, const Second& b, Output&& out,
               const LoopOptions& options = {}) {
  if constexpr (detail::checkQuery<Query, Out, A, B>()) {
    constexpr const char* Call = "transform";
    detail::examineFunctor(query, options);
    const auto second = detail::loopSpan(b, Call, options.caller);
    const auto results = detail::loopSpan(out, Call, options.caller);
    detail::checkLoop<BlockSize>(detail::loopOverArrays(second, results), Call, options);
    detail::runLoop<BlockSize, MinResidentThreads, detail::PairBody<Query, A, B, Out>>(
        detail::loopOverArrays(detail::loopSpan(a, Call, options.caller), results), {query, second.data()},
        Call, options);
  }
}

/// Sets `out[i] = query(in[i])` on two arrays of a frozen, device-accessible pool. Blocks unless given a
/// stream.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Query, class In, class Out>
void transform(const Query& query, const Pool& pool, const PODVector<In>& in, const PODVector<Out>& out,
               const LoopOptions& options = {}) {
  if (!pool.resource().isDeviceAccessible()) {
    GPURT_DETAIL_REFUSE("transform", options.caller,
                        "the pool is not device-accessible; use Pool::mirror(pool, memoryResource())");
  }
  detail::transformSpans<BlockSize, MinResidentThreads>(
      query, PODSpan<const In>(rebasedView(pool, in, options.caller)), rebasedView(pool, out, options.caller),
      0, options);
}

/// Sets `out[i] = query(in[i])` on host vectors, which may be larger than the GPU's memory. It never resizes
/// `out`, and always blocks. On a GPU, the upload, computation and download of chunks are pipelined. The host
/// back end works on the vectors directly.
template <unsigned BlockSize = DefaultBlockSize, unsigned MinResidentThreads = DefaultMinResidentThreads,
          class Query, class In, class InAllocator, class Out, class OutAllocator>
void transform(const Query& query, const std::vector<In, InAllocator>& in,
               std::vector<Out, OutAllocator>& out, const LoopOptions& options = {}) {
  if constexpr (detail::checkNotPacked<In, Out>()) {
    detail::transformSpans<BlockSize, MinResidentThreads>(query, PODSpan<const In>(in.data(), in.size()),
                                                          PODSpan<Out>(out.data(), out.size()),
                                                          GPURT_ABI_LOOP_HOST_ARRAYS, options);
  }
}

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt
