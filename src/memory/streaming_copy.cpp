#include "memory/streaming_copy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace gpurt::core {

#ifdef __x86_64__
namespace {

constexpr std::size_t Line = 64;
constexpr std::size_t Page = 4096;  // the hardware does not prefetch across one

// These copy whole lines to an aligned place. With 16-byte stores, a Xeon core copies a third slower.
__attribute__((target("avx512f"))) void streamWholeLines(char* to, const char* from,
                                                         std::size_t bytes) noexcept {
  for (std::size_t at = 0; at < bytes; at += Line) {
    if (at + Page < bytes) _mm_prefetch(from + at + Page, _MM_HINT_T1);
    _mm512_stream_si512(reinterpret_cast<__m512i*>(to + at), _mm512_loadu_si512(from + at));
  }
}

__attribute__((target("avx"))) void streamHalfLines(char* to, const char* from, std::size_t bytes) noexcept {
  for (std::size_t at = 0; at < bytes; at += Line) {
    if (at + Page < bytes) _mm_prefetch(from + at + Page, _MM_HINT_T1);
    for (const std::size_t half : {at, at + Line / 2}) {
      _mm256_stream_si256(reinterpret_cast<__m256i*>(to + half),
                          _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + half)));
    }
  }
}

}  // namespace
#endif

void streamingCopy(void* dst, const void* src, std::size_t bytes) noexcept {
  auto* to = static_cast<char*>(dst);
  const auto* from = static_cast<const char*>(src);
  std::size_t done = 0;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx")) {
    done = std::min(bytes, (Line - reinterpret_cast<std::uintptr_t>(to) % Line) % Line);
    std::memcpy(to, from, done);
    const std::size_t lineBytes = (bytes - done) / Line * Line;
    (__builtin_cpu_supports("avx512f") ? streamWholeLines : streamHalfLines)(to + done, from + done,
                                                                             lineBytes);
    _mm_sfence();
    done += lineBytes;
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace gpurt::core
