// transform's kernels: one element a thread for heavy queries, and a tile a block for light ones.
#pragma once

#include <cstddef>
#include <gpurt/detail/gpu_launch.hpp>
#include <type_traits>
#include <utility>

namespace gpurt::detail {
inline namespace GPURT_DETAIL_COMPILER {

// Memory runs at full speed once each thread has 16 bytes of loads in flight, of at least 4 bytes each.
constexpr unsigned loadsPerThread(std::size_t inBytes, std::size_t outBytes) {
  if (outBytes > 32) return 1;
  return inBytes < 4 ? 4 : static_cast<unsigned>((16 + inBytes - 1) / inBytes);
}

template <class In, class Out>
struct Tiling {
  template <class T>
  static constexpr bool IsSmall =
      sizeof(T) < 4 && alignof(T) == sizeof(T) && std::is_trivially_default_constructible_v<T>;
  static constexpr bool LoadsWords = IsSmall<In> && IsSmall<Out>;
  static constexpr unsigned PerLoad = LoadsWords ? 4 / sizeof(In) : 1;
  static constexpr unsigned Loads = loadsPerThread(sizeof(In), sizeof(Out));
  static constexpr unsigned Items = PerLoad * Loads;
};

#ifdef GPURT_GPU_COMPILE

template <unsigned BlockSize, unsigned MinResidentThreads, class Query, class In, class Out>
__global__ void GPURT_DETAIL_FRUGAL_BOUNDS(BlockSize, MinResidentThreads)
    elementKernel(const Query query, const In* in, Out* out, unsigned count, uint64_t trail) {
  awaitPredecessor(trail);
  const unsigned index = blockIdx.x * BlockSize + threadIdx.x;
  if (index < count) out[index] = callOnDevice(query, in[index]);
}

// All loads come first: the compiler would not move one past a store that might overlap it.
template <unsigned BlockSize, class Query, class In, class Out, unsigned... Load>
__device__ __forceinline__ void transformElements(const Query& query, const In* in, Out* out,
                                                  std::integer_sequence<unsigned, Load...> /*loads*/) {
  const In values[] = {in[Load * BlockSize + threadIdx.x]...};
  ((out[Load * BlockSize + threadIdx.x] = callOnDevice(query, values[Load])), ...);
}

// For small elements when both arrays are aligned: a thread's items are neighbours, and take one load.
template <class Query, class In, class Out>
__device__ __forceinline__ void transformPack(const Query& query, const In* in, Out* out) {
  constexpr unsigned Items = Tiling<In, Out>::Items;
  struct alignas(16) Values {
    In values[Items];
  };
  struct alignas(Items * sizeof(Out) < 16 ? 8 : 16) Results {
    Out values[Items];
  };
  const Values pack = reinterpret_cast<const Values*>(in)[threadIdx.x];
  Results results;
#pragma unroll
  for (unsigned item = 0; item < Items; ++item) results.values[item] = callOnDevice(query, pack.values[item]);
  reinterpret_cast<Results*>(out)[threadIdx.x] = results;
}

// `out` is aligned. Input that is not gets shifted together from two words, so it reads up to 3 bytes beyond
// the tile on either side.
template <unsigned BlockSize, class Query, class In, class Out>
__device__ __forceinline__ void transformWords(const Query& query, const In* in, Out* out) {
  using Tile = Tiling<In, Out>;
  struct alignas(Tile::PerLoad * sizeof(Out)) Results {
    Out values[Tile::PerLoad];
  };
  const unsigned skew = reinterpret_cast<uintptr_t>(in) % 4;
  const auto* source =
      reinterpret_cast<const uint32_t*>(reinterpret_cast<const char*>(in) - skew) + threadIdx.x;
  uint32_t words[Tile::Loads];
#pragma unroll
  for (unsigned load = 0; load < Tile::Loads; ++load) {
    const uint64_t next = skew != 0 ? source[load * BlockSize + 1] : 0;
    words[load] = static_cast<uint32_t>((next << 32 | source[load * BlockSize]) >> (8 * skew));
  }
#pragma unroll
  for (unsigned load = 0; load < Tile::Loads; ++load) {
    In values[Tile::PerLoad];
    __builtin_memcpy(values, &words[load], sizeof values);
    Results results;
#pragma unroll
    for (unsigned item = 0; item < Tile::PerLoad; ++item)
      results.values[item] = callOnDevice(query, values[item]);
    reinterpret_cast<Results*>(out)[load * BlockSize + threadIdx.x] = results;
  }
}

// The first tile starts `lead` elements before the arrays, which puts every tile's output on a cache line.
template <unsigned BlockSize, unsigned MinResidentThreads, class Query, class In, class Out>
__global__ void GPURT_DETAIL_KERNEL_BOUNDS(BlockSize, MinResidentThreads)
    tileKernel(const Query query, const In* in, Out* out, unsigned count, unsigned lead, uint64_t trail) {
  using Tile = Tiling<In, Out>;
  constexpr unsigned Size = BlockSize * Tile::Items;
  constexpr unsigned Margin = Tile::LoadsWords ? 3 : 0;
  awaitPredecessor(trail);
  // The last two tiles may go element by element, so they start first, or the whole device would wait for
  // them.
  const unsigned start = (blockIdx.x < 2 ? gridDim.x - 1 - blockIdx.x : blockIdx.x - 2) * Size;
  if (start >= lead + Margin && start + Size + Margin <= count + lead) {
    if constexpr (Tile::LoadsWords) {
      if (sizeof(Out) <= sizeof(In) && reinterpret_cast<uintptr_t>(in + (start - lead)) % 16 == 0) {
        return transformPack(query, in + (start - lead), out + (start - lead));
      }
      transformWords<BlockSize>(query, in + (start - lead), out + (start - lead));
    } else {
      transformElements<BlockSize>(query, in + (start - lead), out + (start - lead),
                                   std::make_integer_sequence<unsigned, Tile::Loads>{});
    }
    return;
  }
#pragma unroll 1
  for (unsigned item = 0; item < Tile::Items; ++item) {
    const unsigned index = start + item * BlockSize + threadIdx.x - lead;  // wraps before the arrays' start
    if (index < count) out[index] = callOnDevice(query, in[index]);
  }
}

template <unsigned BlockSize, class Query, class A, class B, class Out, unsigned... Load>
__device__ __forceinline__ void transformPairs(const Query& query, const A* a, const B* b, Out* out,
                                               std::integer_sequence<unsigned, Load...> /*loads*/) {
  const A first[] = {a[Load * BlockSize]...};
  const B second[] = {b[Load * BlockSize]...};
  ((out[Load * BlockSize] = callOnDevice(query, first[Load], second[Load])), ...);
}

// For two inputs. With Loads of 1 it serves heavy queries.
template <unsigned BlockSize, unsigned MinResidentThreads, unsigned Loads, class Query, class A, class B,
          class Out>
__global__ void GPURT_DETAIL_KERNEL_BOUNDS(BlockSize, MinResidentThreads)
    pairKernel(const Query query, const A* a, const B* b, Out* out, unsigned count, uint64_t trail) {
  awaitPredecessor(trail);
  const unsigned start = blockIdx.x * BlockSize * Loads;
  unsigned index = start + threadIdx.x;
  if constexpr (Loads > 1) {
    if (start + BlockSize * Loads <= count) {
      return transformPairs<BlockSize>(query, a + index, b + index, out + index,
                                       std::make_integer_sequence<unsigned, Loads>{});
    }
  }
#pragma unroll 1
  for (unsigned load = 0; load < Loads && index < count; ++load, index += BlockSize) {
    out[index] = callOnDevice(query, a[index], b[index]);
  }
}

#endif

}  // namespace GPURT_DETAIL_COMPILER
}  // namespace gpurt::detail
