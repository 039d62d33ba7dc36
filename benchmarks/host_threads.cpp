#include "host_threads.hpp"

#include <omp.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace bench {
namespace {

constexpr std::size_t Line = 64;

#ifdef __x86_64__
__attribute__((target("avx512f"))) void copyLinesWithAvx512(char* to, const char* from, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += Line)
    _mm512_stream_si512(reinterpret_cast<__m512i*>(to + at), _mm512_loadu_si512(from + at));
}

void copyLinesWithSse2(char* to, const char* from, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += sizeof(__m128i))
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
}

void copyLines(char* to, const char* from, std::size_t bytes) {
  (__builtin_cpu_supports("avx512f") ? copyLinesWithAvx512 : copyLinesWithSse2)(to, from, bytes);
  _mm_sfence();
}
#else
void copyLines(char* to, const char* from, std::size_t bytes) { std::memcpy(to, from, bytes); }
#endif

}  // namespace

int hostThreadCount() { return omp_get_max_threads(); }

void runOnHostThreads(int workers, const std::function<void(int)>& work) {
  if (workers == 1) return work(0);
  // The whole team takes part, since OpenMP would end the threads that a smaller one leaves out.
#pragma omp parallel for schedule(static, 1)
  for (int worker = 0; worker < workers; ++worker) work(worker);
}

void copyPastCache(void* to, const void* from, std::size_t bytes) {
  char* const target = static_cast<char*>(to);
  const char* const source = static_cast<const char*>(from);
  const std::size_t head = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % Line);
  const std::size_t tail = head + (bytes - head) / Line * Line;
  std::memcpy(target, source, head);
  copyLines(target + head, source + head, tail - head);
  std::memcpy(target + tail, source + tail, bytes - tail);
}

void spoilOnHost(void* data, std::size_t bytes) {
  constexpr std::size_t Piece = 256 << 10;
#pragma omp parallel for
  for (std::size_t at = 0; at < bytes; at += Piece)
    std::memset(static_cast<char*>(data) + at, 0xa5, std::min(Piece, bytes - at));
}

}  // namespace bench
