#include "base/types.hpp"

#include <cinttypes>

#include "base/error.hpp"

namespace gpurt::core {
namespace {

struct TypeFacts {
  const char* name;
  unsigned bytes;
  const char* inFortran;  // or null
};

constexpr TypeFacts Types[] = {{"void", 0, nullptr},
                               {"int8_t", 1, "integer(1)"},
                               {"int16_t", 2, "integer(2)"},
                               {"int32_t", 4, "integer(4)"},
                               {"int64_t", 8, "integer(8)"},
                               {"uint8_t", 1, nullptr},
                               {"uint16_t", 2, nullptr},
                               {"uint32_t", 4, nullptr},
                               {"uint64_t", 8, nullptr},
                               {"float", 4, "real(4)"},
                               {"double", 8, "real(8)"},
                               {"gpurt::Complex<float>", 8, "complex(4)"},
                               {"gpurt::Complex<double>", 16, "complex(8)"},
                               {"bool", 1, "logical"},
                               {"struct", 0, nullptr}};

}  // namespace

const char* typeName(gpurt_type type) noexcept { return isType(type) ? Types[type].name : "an unknown type"; }

std::size_t bytesOf(gpurt_type type) noexcept { return isType(type) ? Types[type].bytes : 0; }

std::string describeValue(gpurt_type type, std::uint64_t bytes) {
  return bytesOf(type) != 0 ? typeName(type) : format("a struct of %" PRIu64 " bytes", bytes);
}

std::string describeInFortran(gpurt_type type, std::uint64_t bytes) {
  if (type == GPURT_TYPE_STRUCT && bytes != 0) return format("a derived type of %" PRIu64 " bytes", bytes);
  return isType(type) && Types[type].inFortran != nullptr ? Types[type].inFortran : typeName(type);
}

}  // namespace gpurt::core
