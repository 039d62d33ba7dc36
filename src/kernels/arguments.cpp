#include "kernels/arguments.hpp"

#include <cinttypes>
#include <cstring>
#include <gpurt/detail/portable/bits.hpp>

#include "memory/pointers.hpp"
#include "queue/submit.hpp"

namespace gpurt::core {
namespace {

// Unlikely numbers, so that an argument that was never made is noticed.
enum Form : std::int32_t { Value = 0x6701, Array = 0x6702, Struct = 0x6703 };

// What a gpurt_arg holds.
struct Argument {
  std::int32_t form;
  gpurt_type type;
  std::uint64_t bytes;
  std::uint64_t words[4];  // the value, or an address
};

using detail::axisOf;
using detail::sameBits;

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

bool isType(gpurt_type type) noexcept { return type >= GPURT_TYPE_ANY && type <= GPURT_TYPE_STRUCT; }

const void* addressIn(const Argument& argument) noexcept {
  return reinterpret_cast<const void*>(argument.words[0]);
}

std::string spell(gpurt_type type, bool isPointer, std::uint64_t bytes) {
  if (isPointer) return std::string(typeName(type)) + '*';
  return type == GPURT_TYPE_STRUCT ? format("a struct of %" PRIu64 " bytes", bytes) : typeName(type);
}

bool fits(const Argument& argument, const detail::Parameter& parameter) noexcept {
  if (parameter.isPointer != 0) {
    return argument.form == Array && (argument.type == parameter.type || argument.type == GPURT_TYPE_ANY ||
                                      parameter.type == GPURT_TYPE_ANY);
  }
  return argument.form != Array && argument.type == parameter.type && argument.bytes == parameter.bytes;
}

void checkIndices(const char* kernel, const detail::Signature& signature, int rank,
                  const detail::Extents& box) {
  if (static_cast<unsigned>(rank) > signature.indices) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "a range of rank %d needs %s to begin with %d integer parameters, and it has %u", rank, kernel, rank,
         signature.indices);
  }
  for (int index = 0; index < rank && detail::pointsIn(box) != 0; ++index) {
    const detail::Parameter& parameter = signature.parameters[index];
    const bool isSigned = parameter.type <= GPURT_TYPE_I64;
    const std::uint64_t largest = ~std::uint64_t{0} >> (64 - 8 * parameter.bytes + (isSigned ? 1 : 0));
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a rank is at most 3
    const std::int64_t first = box.begin[axisOf(index, rank)];
    const std::uint64_t steps = box.size[axisOf(index, rank)] - 1;
    const bool firstFits = first < 0 ? isSigned && ~static_cast<std::uint64_t>(first) <= largest
                                     : static_cast<std::uint64_t>(first) <= largest;
    if (!firstFits || steps > largest - static_cast<std::uint64_t>(first)) {
      fail(GPURT_ERROR_INVALID_VALUE,
           "index %d of %s is %s, which cannot hold %" PRIu64 " values from %" PRId64 "; declare it int64_t",
           index + 1, kernel, typeName(parameter.type), steps + 1, first);
    }
  }
}

// On a GPU, following a host pointer would cost the process its context.
void checkReachable(Backend& backend, const char* kernel, std::size_t number, const void* pointer) {
  if (pointer == nullptr) return;
  const std::string problem = whyLoopsCannotReach(backend, pointer);
  if (problem.empty() || endsReachableArray(backend, pointer)) return;
  fail(GPURT_ERROR_INVALID_VALUE, "argument %zu of %s is %s; pass live device, managed or mapped memory",
       number, kernel, problem.c_str());
}

}  // namespace

const char* typeName(gpurt_type type) noexcept { return isType(type) ? Types[type].name : "an unknown type"; }

std::size_t bytesOf(gpurt_type type) noexcept { return isType(type) ? Types[type].bytes : 0; }

gpurt_arg valueArgument(const void* value, gpurt_type type) noexcept {
  if (value == nullptr || bytesOf(type) == 0) return {};
  Argument argument{Value, type, Types[type].bytes, {}};
  std::memcpy(argument.words, value, Types[type].bytes);
  return sameBits<gpurt_arg>(argument);
}

gpurt_arg structArgument(const void* value, std::size_t bytes) noexcept {
  if (value == nullptr) return {};
  return sameBits<gpurt_arg>(
      Argument{Struct, GPURT_TYPE_STRUCT, bytes, {reinterpret_cast<std::uintptr_t>(value)}});
}

gpurt_arg arrayArgument(const void* array, gpurt_type type) noexcept {
  if (!isType(type)) return {};
  return sameBits<gpurt_arg>(Argument{Array, type, sizeof array, {reinterpret_cast<std::uintptr_t>(array)}});
}

ArgumentBlock::ArgumentBlock(Backend& backend, const std::string& kernel, const detail::Signature& signature,
                             int rank, const detail::Extents& box, const gpurt_arg* args, std::size_t count) {
  checkIndices(kernel.c_str(), signature, rank, box);
  const auto indices = static_cast<unsigned>(rank);
  if (count != signature.count - indices) {
    const bool fitsOtherRank = count < signature.count && signature.count - count <= signature.indices;
    fail(GPURT_ERROR_INVALID_VALUE, "%s takes %u arguments after its %s, but %zu were given%s",
         kernel.c_str(), signature.count - indices, rank == 1 ? "index" : "indices", count,
         fitsOtherRank ? format("; those fit a range of rank %zu", signature.count - count).c_str() : "");
  }
  // An observer would take what was on the stack for pointers.
  if (hasObservers()) std::memset(bytes_, 0, sizeof bytes_);
  for (std::size_t place = 0; place < count; ++place) {
    const auto argument = sameBits<Argument>((&required(args, "args"))[place]);
    const detail::Parameter& parameter = signature.parameters[indices + place];
    if (argument.form < Value || argument.form > Struct) {
      fail(GPURT_ERROR_INVALID_VALUE,
           "argument %zu of %s is not valid; make it with a gpurt_arg_ function, from a known type",
           place + 1, kernel.c_str());
    }
    if (!fits(argument, parameter)) {
      fail(GPURT_ERROR_INVALID_VALUE,
           "argument %zu of %s (not counting indices) is %s, but the function takes %s", place + 1,
           kernel.c_str(), spell(argument.type, argument.form == Array, argument.bytes).c_str(),
           spell(parameter.type, parameter.isPointer != 0, parameter.bytes).c_str());
    }
    if (argument.form == Array) checkReachable(backend, kernel.c_str(), place + 1, addressIn(argument));
    if (argument.form == Struct) showStructToObservers(addressIn(argument), parameter.bytes, kernel.c_str());
    std::memcpy(bytes_ + parameter.offset, argument.form == Struct ? addressIn(argument) : argument.words,
                parameter.bytes);
  }
}

}  // namespace gpurt::core
