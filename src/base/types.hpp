// The types of values that the C interface knows.
#pragma once

#include <gpurt/gpurt.h>

#include <cstddef>
#include <cstdint>
#include <string>

namespace gpurt::core {

constexpr bool isType(gpurt_type type) noexcept {
  return type >= GPURT_TYPE_ANY && type <= GPURT_TYPE_STRUCT;
}
const char* typeName(gpurt_type type) noexcept;
// 0 for a struct, and for what is no type.
std::size_t bytesOf(gpurt_type type) noexcept;
// Such as "double", or "a struct of 24 bytes".
std::string describeValue(gpurt_type type, std::uint64_t bytes);
// Such as "real(8)", or "a derived type of 24 bytes".
std::string describeInFortran(gpurt_type type, std::uint64_t bytes);

}  // namespace gpurt::core
