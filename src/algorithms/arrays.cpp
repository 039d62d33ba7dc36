#include "algorithms/arrays.hpp"

#include "backends/choice.hpp"
#include "base/error.hpp"
#include "base/types.hpp"
#include "memory/pointers.hpp"

namespace gpurt::core {

void checkArray(const GivenArray& array) {
  if (array.count == 0) return;
  // It keeps the grids within every GPU's limits.
  constexpr std::size_t MostElements = std::size_t{1} << 35;
  std::size_t bytes = 0;
  if (array.count > MostElements || __builtin_mul_overflow(array.count, array.elementBytes, &bytes)) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "`%s` has %zu elements of %zu bytes, which is too many; is a count negative?", array.name,
         array.count, array.elementBytes);
  }
  required(static_cast<const char*>(array.data), array.name);
  if (reinterpret_cast<std::uintptr_t>(array.data) % array.alignment != 0) {
    fail(GPURT_ERROR_INVALID_VALUE, "`%s` is at %p; its elements need a multiple of %zu", array.name,
         array.data, array.alignment);
  }
  const std::string problem = whyLoopsCannotReach(backend(), array.data);
  if (!problem.empty()) {
    fail(GPURT_ERROR_INVALID_VALUE, "`%s` is %s; pass live device, managed or mapped memory", array.name,
         problem.c_str());
  }
  if (const std::optional<Allocation> holder = findAllocation(array.data))
    requireInside(*holder, array.name, array.data, bytes);
}

void checkApart(const GivenArray& a, const GivenArray& b) {
  const auto first = reinterpret_cast<std::uintptr_t>(a.data);
  const auto second = reinterpret_cast<std::uintptr_t>(b.data);
  if (a.count != 0 && b.count != 0 && first < second + b.count * b.elementBytes &&
      second < first + a.count * a.elementBytes) {
    fail(GPURT_ERROR_INVALID_VALUE, "`%s` (%p) and `%s` (%p) overlap; use separate arrays", a.name, a.data,
         b.name, b.data);
  }
}

void checkNumberType(const char* array, gpurt_type type) {
  if (bytesOf(type) >= 4 && type <= GPURT_TYPE_F64) return;
  fail(GPURT_ERROR_INVALID_VALUE, "`%s` holds %s; it must hold integers or floats of 32 or 64 bits", array,
       typeName(type));
}

std::size_t widestWord(std::size_t elementBytes, std::initializer_list<const void*> addresses) noexcept {
  std::size_t all = elementBytes | 8;
  for (const void* address : addresses) all |= reinterpret_cast<std::uintptr_t>(address);
  return std::size_t{1} << __builtin_ctzl(all);
}

std::string wordName(std::size_t bytes) { return format("uint%zu_t", 8 * bytes); }

}  // namespace gpurt::core
