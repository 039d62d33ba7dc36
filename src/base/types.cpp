#include "base/types.hpp"

#include <cinttypes>

#include "base/error.hpp"

namespace gpurt::core {
namespace {

struct TypeFacts {
  const char* name;
  unsigned bytes;
};

constexpr TypeFacts Types[] = {{"void", 0},
                               {"int8_t", 1},
                               {"int16_t", 2},
                               {"int32_t", 4},
                               {"int64_t", 8},
                               {"uint8_t", 1},
                               {"uint16_t", 2},
                               {"uint32_t", 4},
                               {"uint64_t", 8},
                               {"float", 4},
                               {"double", 8},
                               {"gpurt::Complex<float>", 8},
                               {"gpurt::Complex<double>", 16},
                               {"bool", 1},
                               {"struct", 0}};

}  // namespace

const char* typeName(gpurt_type type) noexcept { return isType(type) ? Types[type].name : "an unknown type"; }

std::size_t bytesOf(gpurt_type type) noexcept { return isType(type) ? Types[type].bytes : 0; }

std::string describeValue(gpurt_type type, std::uint64_t bytes) {
  return bytesOf(type) != 0 ? typeName(type) : format("a struct of %" PRIu64 " bytes", bytes);
}

}  // namespace gpurt::core
