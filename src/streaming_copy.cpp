#include "streaming_copy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace gpurt::core {

void streamingCopy(void* dst, const void* src, std::size_t bytes) noexcept {
  auto* to = static_cast<char*>(dst);
  const auto* from = static_cast<const char*>(src);
  std::size_t done = 0;
#ifdef __SSE2__
  constexpr std::size_t Line = 64;
  constexpr std::size_t Page = 4096;  // the hardware does not prefetch across one
  done = std::min(bytes, (Line - reinterpret_cast<std::uintptr_t>(to) % Line) % Line);
  std::memcpy(to, from, done);
  for (; done + Line <= bytes; done += Line) {
    if (done + Page < bytes) _mm_prefetch(from + done + Page, _MM_HINT_T1);
    for (std::size_t at = done; at < done + Line; at += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
    }
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace gpurt::core
