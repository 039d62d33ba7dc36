// The arrays that an algorithm is given, and what it refuses of them.
#pragma once

#include <gpurt/gpurt.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

namespace gpurt::core {

struct GivenArray {
  const char* name;
  const void* data;
  std::size_t count;
  std::size_t elementBytes;
  std::size_t alignment;
};

// Kernels must reach all of it.
void checkArray(const GivenArray& array);
void checkApart(const GivenArray& a, const GivenArray& b);
// An integer or a float of 32 or 64 bits.
void checkNumberType(const char* array, gpurt_type type);

// The widest of 1, 2, 4 and 8 bytes in which such elements can be moved between these addresses.
std::size_t widestWord(std::size_t elementBytes, std::initializer_list<const void*> addresses) noexcept;
// Such as "uint32_t".
std::string wordName(std::size_t bytes);

// Calls visit(T{}) with a number's type.
template <class Visit>
void withNumberType(gpurt_type type, const Visit& visit) {
  if (type == GPURT_TYPE_I32) return visit(std::int32_t{});
  if (type == GPURT_TYPE_I64) return visit(std::int64_t{});
  if (type == GPURT_TYPE_U32) return visit(std::uint32_t{});
  if (type == GPURT_TYPE_U64) return visit(std::uint64_t{});
  type == GPURT_TYPE_F32 ? visit(float{}) : visit(double{});
}

// The type whose sums have the same bits, and wrap without overflow.
constexpr gpurt_type wrappingType(gpurt_type type) noexcept {
  return type == GPURT_TYPE_I32 ? GPURT_TYPE_U32 : type == GPURT_TYPE_I64 ? GPURT_TYPE_U64 : type;
}

}  // namespace gpurt::core
