#include "kernels/arguments.hpp"

#include <cinttypes>
#include <cstring>
#include <gpurt/detail/portable/bits.hpp>

#include "base/types.hpp"
#include "memory/pointers.hpp"
#include "queue/submit.hpp"

namespace gpurt::core {
namespace {

// Unlikely numbers, so that an argument that was never made is noticed.
enum Form : std::int32_t { Value = 0x6701, Array = 0x6702, Struct = 0x6703, View = 0x6704 };

// What a gpurt_arg holds.
struct Argument {
  std::int32_t form;
  gpurt_type type;
  std::uint64_t bytes;     // for an array of structs, those of one if they are known; otherwise 0
  std::uint64_t words[4];  // the value, or an address
};

using detail::sameBits;

const void* addressIn(const Argument& argument) noexcept {
  return reinterpret_cast<const void*>(argument.words[0]);
}

std::string spell(gpurt_type type, bool isPointer, std::uint64_t bytes) {
  if (!isPointer) return describeValue(type, bytes);
  return type == GPURT_TYPE_STRUCT && bytes != 0 ? "a pointer to " + describeValue(type, bytes)
                                                 : std::string(typeName(type)) + '*';
}

std::string spellInFortran(const Argument& argument) {
  if (argument.form == View) return "a view";
  if (argument.type == GPURT_TYPE_ANY) return "an address";
  return (argument.form == Array ? "an array of " : "a scalar of ") +
         describeInFortran(argument.type, argument.bytes);
}

bool fits(const Argument& argument, const detail::Parameter& parameter) noexcept {
  if (parameter.viewRank != 0) return false;
  if (parameter.isPointer != 0) {
    if (argument.form != Array) return false;
    if (argument.type == GPURT_TYPE_ANY || parameter.type == GPURT_TYPE_ANY) return true;
    return argument.type == parameter.type &&
           (argument.bytes == parameter.elementBytes || argument.bytes == 0 || parameter.elementBytes == 0);
  }
  return argument.form != Array && argument.type == parameter.type && argument.bytes == parameter.bytes;
}

std::string spellView(const std::string& element, int rank) {
  return format("a view of %s with rank %d", element.c_str(), rank);
}

std::string spell(const detail::Parameter& parameter) {
  if (parameter.isPointer != 0) return spell(parameter.type, true, parameter.elementBytes);
  if (parameter.viewRank == 0) return spell(parameter.type, false, parameter.bytes);
  return spellView(describeValue(parameter.type, parameter.elementBytes), parameter.viewRank);
}

[[noreturn]] void refuseType(const char* kernel, std::size_t number, const std::string& given,
                             const detail::Parameter& parameter, const char* remedy) {
  fail(GPURT_ERROR_INVALID_VALUE,
       "argument %zu of %s (not counting indices) is %s, but the function takes %s%s", number, kernel,
       given.c_str(), spell(parameter).c_str(), remedy);
}

void checkTeam(const char* kernel, const detail::Signature& signature, bool byTeams) {
  if (byTeams && signature.takesTeam == 0) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "%s takes an index; to be launched by teams, its first parameter must be a const gpurt::Team&",
         kernel);
  }
  if (!byTeams && signature.takesTeam != 0) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "%s takes a team; launch it with gpurt_kernel_launch_teams, or from Fortran gpurt_launch_teams",
         kernel);
  }
}

void checkIndices(const KernelNames& names, const detail::Signature& signature, int rank,
                  const AnyBounds& box) {
  checkRank(names.kernel, signature, rank);
  for (int index = 0; index < rank && box.points() != 0; ++index) {
    const detail::Parameter& parameter = signature.parameters[index];
    const bool isSigned = parameter.type <= GPURT_TYPE_I64;
    const std::uint64_t largest = ~std::uint64_t{0} >> (64 - 8 * parameter.bytes + (isSigned ? 1 : 0));
    const std::int64_t first = box.begin[index];
    const std::uint64_t steps = box.size[index] - 1;
    const bool firstFits = first < 0 ? isSigned && ~static_cast<std::uint64_t>(first) <= largest
                                     : static_cast<std::uint64_t>(first) <= largest;
    if (!firstFits || steps > largest - static_cast<std::uint64_t>(first)) {
      fail(GPURT_ERROR_INVALID_VALUE,
           "index %d of %s is %s, which cannot hold %" PRIu64 " values from %" PRId64 "; declare it %s",
           index + 1, names.kernel,
           names.inFortran != nullptr ? names.inFortran[index] : typeName(parameter.type), steps + 1, first,
           names.inFortran != nullptr ? "integer(8)" : "int64_t");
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

// Fortran cannot declare an alignment, so gpurt-kernels counts on the one that any allocated array has.
void checkAlignment(const char* kernel, std::size_t number, const void* array,
                    const detail::Parameter& parameter) {
  if (parameter.type != GPURT_TYPE_STRUCT || parameter.elementBytes % 16 != 0 ||
      reinterpret_cast<std::uintptr_t>(array) % 16 == 0)
    return;
  fail(GPURT_ERROR_INVALID_VALUE,
       "argument %zu of %s is at %p, but an array of a derived type of %u bytes must start at a multiple of "
       "16; "
       "give it an allocation of its own",
       number, kernel, array, parameter.elementBytes);
}

// In the layout of detail::Strided.
void writeView(Backend& backend, const char* kernel, std::size_t number, const gpurt_view* given,
               const detail::Parameter& parameter, char* target) {
  const ValidView valid(given, "a view for the kernel");
  const gpurt_view& view = valid.members();
  if (view.rank != parameter.viewRank || view.element_bytes != parameter.elementBytes ||
      (view.type != parameter.type && view.type != GPURT_TYPE_ANY)) {
    const char* label = labelAt(view.data);
    refuseType(
        kernel, number,
        (*label != '\0' ? format("\"%s\", ", label) : "") + spellView(valid.element(), view.rank), parameter,
        parameter.isPointer != 0 ? "; pass the array itself, or declare the parameter a gpurt::View" : "");
  }
  if (!valid.empty()) {
    checkReachable(backend, kernel, number, view.data);
    valid.locateIn(backend);
  }
  std::memcpy(target, static_cast<const void*>(&view.data), sizeof view.data);
  target += sizeof view.data;
  std::uint64_t origin = 0;
  for (int axis = 0; axis < view.rank; ++axis)
    origin -= static_cast<std::uint64_t>(view.begin[axis]) * static_cast<std::uint64_t>(view.stride[axis]);
  std::memcpy(target, &origin, sizeof origin);
  target += sizeof origin;
  const std::size_t bytes = static_cast<std::size_t>(view.rank) * sizeof(std::int64_t);
  for (const std::int64_t* each : {view.begin, view.end, view.stride}) {
    std::memcpy(target, each, bytes);
    target += bytes;
  }
}

}  // namespace

void checkRank(const char* kernel, const detail::Signature& signature, int rank) {
  if (static_cast<unsigned>(rank) <= signature.indices) return;
  fail(GPURT_ERROR_INVALID_VALUE,
       "`rank` is %d; a range of rank %d needs %s to begin with %d integer parameters, and it has %u", rank,
       rank, kernel, rank, signature.indices);
}

gpurt_arg valueArgument(const void* value, gpurt_type type) noexcept {
  if (value == nullptr || bytesOf(type) == 0) return {};
  Argument argument{Value, type, bytesOf(type), {}};
  std::memcpy(argument.words, value, bytesOf(type));
  return sameBits<gpurt_arg>(argument);
}

gpurt_arg structArgument(const void* value, std::size_t bytes) noexcept {
  if (value == nullptr) return {};
  return sameBits<gpurt_arg>(
      Argument{Struct, GPURT_TYPE_STRUCT, bytes, {reinterpret_cast<std::uintptr_t>(value)}});
}

gpurt_arg arrayArgument(const void* array, gpurt_type type) noexcept {
  if (!isType(type)) return {};
  return sameBits<gpurt_arg>(Argument{Array, type, 0, {reinterpret_cast<std::uintptr_t>(array)}});
}

gpurt_arg structArrayArgument(const void* array, std::size_t elementBytes) noexcept {
  return sameBits<gpurt_arg>(
      Argument{Array, GPURT_TYPE_STRUCT, elementBytes, {reinterpret_cast<std::uintptr_t>(array)}});
}

gpurt_arg viewArgument(const gpurt_view* view) noexcept {
  if (view == nullptr) return {};
  return sameBits<gpurt_arg>(
      Argument{View, GPURT_TYPE_ANY, sizeof *view, {reinterpret_cast<std::uintptr_t>(view)}});
}

ArgumentBlock::ArgumentBlock(Backend& backend, const KernelNames& names, const detail::Signature& signature,
                             int rank, const AnyBounds& box, const KernelCall& call) {
  const char* const kernel = names.kernel;
  const std::size_t count = call.count;
  checkTeam(kernel, signature, call.byTeams);
  if (!call.byTeams) checkIndices(names, signature, rank, box);
  const auto indices = static_cast<unsigned>(rank);
  if (count != signature.count - indices) {
    const bool fitsOtherRank = count < signature.count && signature.count - count <= signature.indices;
    fail(GPURT_ERROR_INVALID_VALUE, "%s takes %u arguments after its %s, but %zu were given%s", kernel,
         signature.count - indices,
         call.byTeams ? "team"
         : rank == 1  ? "index"
                      : "indices",
         count,
         fitsOtherRank ? format("; those fit a range of rank %zu", signature.count - count).c_str() : "");
  }
  // An observer would take what was on the stack for pointers, and a batch for a changed argument.
  std::memset(bytes_, 0, hasObservers() ? sizeof bytes_ : signature.bytes + SpareBytes);
  for (std::size_t place = 0; place < count; ++place) {
    const auto argument = sameBits<Argument>((&required(call.args, "args"))[place]);
    const detail::Parameter& parameter = signature.parameters[indices + place];
    if (argument.form < Value || argument.form > View) {
      fail(GPURT_ERROR_INVALID_VALUE,
           "argument %zu of %s is not valid; make it with a gpurt_arg_ function, from a known type",
           place + 1, kernel);
    }
    if (names.inFortran != nullptr && (argument.form == View || !fits(argument, parameter))) {
      fail(GPURT_ERROR_INVALID_VALUE, "argument %zu of %s (not counting indices) is %s, but it takes %s%s",
           place + 1, kernel, spellInFortran(argument).c_str(), names.inFortran[indices + place],
           argument.form == View ? "; pass the array itself" : "");
    }
    if (argument.form == View) {
      writeView(backend, kernel, place + 1, static_cast<const gpurt_view*>(addressIn(argument)), parameter,
                bytes_ + parameter.offset);
      continue;
    }
    if (!fits(argument, parameter)) {
      refuseType(
          kernel, place + 1, spell(argument.type, argument.form == Array, argument.bytes), parameter,
          parameter.viewRank != 0 ? "; pass gpurt_arg_view(&view), or from Fortran gpurt_view(array)" : "");
    }
    if (argument.form == Array) checkReachable(backend, kernel, place + 1, addressIn(argument));
    if (argument.form == Array && names.inFortran != nullptr)
      checkAlignment(kernel, place + 1, addressIn(argument), parameter);
    if (argument.form == Struct) showStructToObservers(addressIn(argument), parameter.bytes, kernel);
    std::memcpy(bytes_ + parameter.offset, argument.form == Struct ? addressIn(argument) : argument.words,
                parameter.bytes);
  }
}

}  // namespace gpurt::core
