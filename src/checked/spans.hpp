// Stretches of addresses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backends/interface/work.hpp"

namespace gpurt::core {

struct Span {
  static Span of(const void* first, std::size_t bytes) noexcept {
    const auto begin = reinterpret_cast<std::uintptr_t>(first);
    return {begin, begin + bytes};
  }

  char* data() const noexcept { return reinterpret_cast<char*>(begin); }
  std::size_t size() const noexcept { return end - begin; }
  bool holds(std::uintptr_t address) const noexcept { return address >= begin && address < end; }
  bool meets(const Span& other) const noexcept { return begin < other.end && other.begin < end; }

  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

using Spans = std::vector<Span>;

std::size_t pageBytes() noexcept;
// The pages that hold any of it.
Span pagesAround(const Span& span) noexcept;
// The pages that hold nothing else. It may be empty.
Span pagesWithin(const Span& span) noexcept;
bool protect(const Span& pages, int access) noexcept;

// Sorts them, and joins those that are at most `gap` bytes apart.
Spans joined(Spans spans, std::size_t gap = 0);
Spans without(const Spans& spans, const Span& hole);
bool anyHolds(const Spans& spans, std::uintptr_t address) noexcept;
bool anyMeet(const Spans& some, const Spans& others) noexcept;

// One side of a copy.
struct Strided {
  static Strided targetOf(const Rows& rows) noexcept {
    return {rows.dst, rows.dstPitch, rows.width, rows.count};
  }
  static Strided sourceOf(const Rows& rows) noexcept {
    return {rows.src, rows.srcPitch, rows.width, rows.count};
  }

  // With the gaps.
  Span extent() const noexcept { return Span::of(first, pitch * (count - 1) + width); }
  Spans rows() const;

  const void* first;
  std::size_t pitch;
  std::size_t width;
  std::size_t count;
};

}  // namespace gpurt::core
