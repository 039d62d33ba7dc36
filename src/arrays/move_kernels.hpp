// The kernels that move strided memory on a GPU.
#pragma once

#include <cstdint>

namespace gpurt::core {

// The library holds no GPU code, so these are compiled at first use, like an application's. Objects from
// gpurt-kernels hold them too, so a change to their parameters needs new names.
constexpr const char* MoveKernels = R"(
struct Words { int64_t toStride[4], fromStride[4], bytes; uint64_t value; };

template <class Word>
void moveAs(char* to, const char* from, uint64_t value) { *(Word*)to = from ? *(const Word*)from : Word(value); }

static void moveWord(char* to, const char* from, int64_t fromOffset, const Words& words) {
  if (from) from += fromOffset;
  if (words.bytes == 8) moveAs<uint64_t>(to, from, words.value);
  else if (words.bytes == 4) moveAs<uint32_t>(to, from, words.value);
  else if (words.bytes == 2) moveAs<uint16_t>(to, from, words.value);
  else moveAs<uint8_t>(to, from, words.value);
}

GPURT_KERNEL void gpurtMoveLine(int64_t i, char* to, const char* from, Words words) {
  moveWord(to + i * words.toStride[0], from, i * words.fromStride[0], words);
}

GPURT_KERNEL void gpurtMoveBox(int64_t i, int64_t j, int64_t k, int64_t l, char* to, const char* from, Words words) {
  const int64_t *a = words.toStride, *b = words.fromStride;
  moveWord(to + i * a[0] + j * a[1] + k * a[2] + l * a[3], from, i * b[0] + j * b[1] + k * b[2] + l * b[3], words);
}
)";

constexpr int MoveKernelAxes = 4;

// As in the source.
struct MoveWords {
  std::int64_t toStride[MoveKernelAxes];
  std::int64_t fromStride[MoveKernelAxes];
  std::int64_t bytes;
  std::uint64_t value;
};

}  // namespace gpurt::core
