#include "arrays/movers.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <gpurt/detail/functor_copies.hpp>
#include <vector>

#include "arrays/move_kernels.hpp"
#include "backends/devices.hpp"
#include "base/process.hpp"
#include "kernels/arguments.hpp"
#include "kernels/kernel.hpp"
#include "loops/loop.hpp"
#include "memory/copy.hpp"
#include "queue/progress.hpp"
#include "queue/streams.hpp"
#include "queue/submit.hpp"

namespace gpurt::core {
namespace {

// A width of 0 stands for any.
template <std::size_t Width>
GPURT_DETAIL_OVER_ROWS int moveRuns(const gpurt_abi_loop* loop, std::uint64_t begin, std::uint64_t end) {
  const Move move = *static_cast<const Move*>(loop->functor);
  const char* const from =
      move.from != nullptr ? move.from : static_cast<const char*>(static_cast<const void*>(&move.value));
  AnyBounds box = rangeOf(1);
  for (int axis = 0; axis < move.rank; ++axis) box.size[axis] = move.axes[axis].size;
  detail::forEachPoint<false>(detail::RowCursor<GPURT_MAX_RANK>(box, begin), end - begin,
                              [&](std::int64_t i, const std::int64_t* at) {
                                std::int64_t toOffset = 0;
                                std::int64_t fromOffset = 0;
#pragma GCC unroll 6
                                for (int axis = 1; axis < GPURT_MAX_RANK; ++axis) {
                                  toOffset += at[axis] * move.axes[axis].toStride;
                                  fromOffset += at[axis] * move.axes[axis].fromStride;
                                }
                                std::memcpy(move.to + toOffset + i * move.axes[0].toStride,
                                            from + fromOffset + i * move.axes[0].fromStride,
                                            Width != 0 ? Width : move.width);
                              });
  return 0;
}

// The loop refers to `move`.
gpurt_abi_loop cpuLoopOf(const Move& move) {
  static constexpr gpurt_abi_variant OnlyOnCpu{1024, 0, 1, 0, nullptr, nullptr};
  gpurt_abi_loop loop{};
  loop.size = sizeof loop;
  loop.compiled_for = GPURT_ABI_HOST;
  loop.variant_count = 1;
  loop.variants = &OnlyOnCpu;
  loop.run_range = move.width == 8 ? moveRuns<8> : move.width == 4 ? moveRuns<4> : moveRuns<0>;
  loop.count = move.runs();
  detail::lendFunctor(loop, move);
  return loop;
}

// They last as long as the process. Threads that race to make them may each leave a spare pair.
struct Kernels {
  std::atomic<gpurt_kernel*> line{nullptr};
  std::atomic<gpurt_kernel*> box{nullptr};
  std::atomic<bool> lackCompiler{false};
};

// An object from gpurt-kernels brings them along, so that its program compiles nothing.
gpurt_kernel* moveKernel(Backend& backend, const char* name) {
  const std::optional<LinkedKernel> linked =
      findLibraryKernel(name, backend.modules.architecture(useCurrentDevice(backend.devices)));
  return linked ? createKernel(*linked) : createKernel(Request::of(MoveKernels, name, nullptr));
}

// The same with runs of 1, 2, 4 or 8 bytes, at addresses that are multiples of that.
Move inWords(Move move) {
  const std::size_t word = move.widestWord();
  if (word == move.width) return move;
  std::move_backward(move.axes, move.axes + move.rank, move.axes + move.rank + 1);
  move.axes[0] = {move.width / word, static_cast<std::int64_t>(word), static_cast<std::int64_t>(word)};
  ++move.rank;
  move.width = word;
  return move;
}

void launchMove(const Move& move, gpurt_stream* stream) {
  AnyBounds box = rangeOf(1);
  MoveWords words{{}, {}, static_cast<std::int64_t>(move.width), move.value};
  for (int axis = 0; axis < move.rank; ++axis) {
    // A thread takes several points only along the third axis.
    const int place = move.rank == 2 && axis == 1 ? 2 : axis;
    box.size[place] = move.axes[axis].size;
    words.toStride[place] = move.axes[axis].toStride;
    words.fromStride[place] = move.axes[axis].fromStride;
  }
  const gpurt_arg args[] = {arrayArgument(move.to, GPURT_TYPE_ANY), arrayArgument(move.from, GPURT_TYPE_ANY),
                            structArgument(&words, sizeof words)};
  const Kernels& kernels = immortal<Kernels>();
  const bool isLine = move.rank <= 1;
  launchKernel({isLine ? kernels.line : kernels.box, args, 3, stream}, isLine ? 1 : MoveKernelAxes, box);
}

bool hasRowPitches(const Move& move, const Move::Axis& axis) noexcept {
  const auto width = static_cast<std::int64_t>(move.width);
  return axis.toStride >= width && axis.fromStride >= width;
}

Rows rowsOf(const Move& move) noexcept {
  if (move.rank == 0) return Rows::flat(move.to, move.from, move.width);
  const Move::Axis& axis = move.axes[0];
  if (axis.toStride == static_cast<std::int64_t>(move.width) && axis.fromStride == axis.toStride)
    return Rows::flat(move.to, move.from, move.width * axis.size);
  return {move.to,    static_cast<std::size_t>(axis.toStride),
          move.from,  static_cast<std::size_t>(axis.fromStride),
          move.width, axis.size};
}

void fillByRows(Backend& backend, const Move& fill, gpurt_stream* stream) {
  constexpr std::uint64_t MostRuns = 1 << 18;
  const std::uint64_t length = fill.rank != 0 ? fill.axes[0].size : 1;
  std::vector<char> pattern(std::min(length, MostRuns) * fill.width);
  for (std::size_t at = 0; at < pattern.size(); at += fill.width)
    std::memcpy(&pattern[at], &fill.value, fill.width);
  fill.forEachPart(1, [&](Move line) {
    line.from = pattern.data();
    line.axes[0].fromStride = static_cast<std::int64_t>(fill.width);
    char* const start = line.to;
    for (std::uint64_t done = 0; done < length; done += MostRuns) {
      line.to = start + static_cast<std::int64_t>(done) * line.axes[0].toStride;
      line.axes[0].size = std::min(length - done, MostRuns);
      copyRows(rowsOf(line), GPURT_MEMCPY_DEFAULT, stream);
    }
  });
  waitForStream(backend, streamOrDefault(backend, stream));
}

}  // namespace

void moveOnCpu(const Move& move) {
  const gpurt_abi_loop loop = cpuLoopOf(move);
  submitToCpu(Loop{&loop});
}

bool canMoveInLoop(Backend& backend) {
  Kernels& kernels = immortal<Kernels>();
  if (backend.id == GPURT_ABI_HOST || kernels.box != nullptr) return true;
  if (kernels.lackCompiler) return false;
  try {
    kernels.line = moveKernel(backend, "gpurtMoveLine");
    kernels.box = moveKernel(backend, "gpurtMoveBox");
  } catch (const Failure& failure) {
    // A compiler that is older than the GPU refuses too.
    const gpurt_error code = failure.code();
    if (code != GPURT_ERROR_NO_COMPILER && code != GPURT_ERROR_NOT_SUPPORTED &&
        code != GPURT_ERROR_COMPILE_FAILED)
      throw;
    kernels.lackCompiler = true;
  }
  return !kernels.lackCompiler;
}

void moveInLoop(Backend& backend, const Move& move, gpurt_stream* stream, const Origin& origin) {
  if (backend.id != GPURT_ABI_HOST)
    return inWords(move).forEachPart(MoveKernelAxes, [&](const Move& part) { launchMove(part, stream); });
  gpurt_abi_loop loop = cpuLoopOf(move);
  loop.stream = stream;
  loop.label = origin.call;
  loop.file = origin.file;
  loop.line = origin.line;
  runLoop(loop);
}

bool suitsRows(const Move& move) noexcept {
  // A vendor's copy pays for each row, so many narrow ones are left to a kernel.
  constexpr std::size_t WideRow = 512;
  constexpr std::uint64_t FewRows = 1024;
  if (move.rank != 1) return move.rank == 0;
  return hasRowPitches(move, move.axes[0]) && (move.width >= WideRow || move.axes[0].size <= FewRows);
}

bool hasRows(const Move& move) noexcept {
  for (int axis = 0; axis < move.rank; ++axis) {
    if (hasRowPitches(move, move.axes[axis])) return true;
  }
  return false;
}

void moveByRows(Backend& backend, const Move& move, gpurt_stream* stream) {
  if (move.from == nullptr) return fillByRows(backend, move, stream);
  Move ordered = move;
  const auto rowsAlong = [&](const Move::Axis& axis) { return hasRowPitches(move, axis) ? axis.size : 0; };
  std::iter_swap(ordered.axes, std::max_element(ordered.axes, ordered.axes + ordered.rank,
                                                [&](const Move::Axis& a, const Move::Axis& b) {
                                                  return rowsAlong(a) < rowsAlong(b);
                                                }));
  ordered.forEachPart(rowsAlong(ordered.axes[0]) != 0 ? 1 : 0,
                      [&](const Move& part) { copyRows(rowsOf(part), GPURT_MEMCPY_DEFAULT, stream); });
}

}  // namespace gpurt::core
