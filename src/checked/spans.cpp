#include "checked/spans.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace gpurt::core {

std::size_t pageBytes() noexcept { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

Span pagesAround(const Span& span) noexcept {
  const std::size_t page = pageBytes();
  return {span.begin / page * page, alignedUp(span.end, page)};
}

Span pagesWithin(const Span& span) noexcept {
  const std::size_t page = pageBytes();
  const std::uintptr_t begin = alignedUp(span.begin, page);
  return {begin, std::max(begin, span.end / page * page)};
}

bool protect(const Span& pages, int access) noexcept {
  return mprotect(pages.data(), pages.size(), access) == 0;
}

Spans joined(Spans spans, std::size_t gap) {
  std::sort(spans.begin(), spans.end(), [](const Span& a, const Span& b) { return a.begin < b.begin; });
  Spans result;
  for (const Span& span : spans) {
    if (span.size() == 0) continue;
    if (!result.empty() && span.begin <= result.back().end + gap) {
      result.back().end = std::max(result.back().end, span.end);
    } else {
      result.push_back(span);
    }
  }
  return result;
}

Spans without(const Spans& spans, const Span& hole) {
  Spans rest;
  for (const Span& span : spans) {
    if (span.begin < hole.begin) rest.push_back({span.begin, std::min(span.end, hole.begin)});
    if (span.end > hole.end) rest.push_back({std::max(span.begin, hole.end), span.end});
  }
  return rest;
}

bool anyHolds(const Spans& spans, std::uintptr_t address) noexcept {
  return std::any_of(spans.begin(), spans.end(), [&](const Span& span) { return span.holds(address); });
}

bool anyMeet(const Spans& some, const Spans& others) noexcept {
  return std::any_of(some.begin(), some.end(), [&](const Span& one) {
    return std::any_of(others.begin(), others.end(), [&](const Span& other) { return one.meets(other); });
  });
}

Spans Strided::rows() const {
  if (pitch == width) return {extent()};
  Spans each;
  for (std::size_t row = 0; row < count; ++row)
    each.push_back(Span::of(static_cast<const char*>(first) + row * pitch, width));
  return each;
}

}  // namespace gpurt::core
