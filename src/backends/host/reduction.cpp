#include "backends/host/reduction.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <gpurt/detail/portable/reduce_tree.hpp>
#include <memory>

namespace gpurt::core {
namespace {

// Threads claim ranges of pieces. Each range is cut into whole subtrees, which are joined at the end.
class Subtrees {
 public:
  explicit Subtrees(const Reduction& reduction) : reduction_(reduction) {
    const std::uint64_t most =
        std::clamp<std::uint64_t>(sizeof onStack_ / reduction.valueBytes, FewestPieces, MostPieces);
    while ((reduction.count - 1) >> pieceBits_ >= most) ++pieceBits_;
    if (pieces() * reduction.valueBytes > sizeof onStack_)
      onHeap_ = std::make_unique<char[]>(pieces() * reduction.valueBytes);
  }

  std::uint64_t pieces() const noexcept { return ((reduction_.count - 1) >> pieceBits_) + 1; }
  std::uint64_t indicesEach() const noexcept { return std::uint64_t{1} << pieceBits_; }

  bool reduce(std::uint64_t piece, std::uint64_t end) {
    while (piece < end) {
      // The largest subtree that starts here and stays in the range. The last one may be ragged.
      std::uint64_t span = piece == 0 ? MostPieces : std::uint64_t{1} << __builtin_ctzll(piece);
      while (end != pieces() && piece + span > end) span /= 2;
      const std::uint64_t last = std::min((piece + span) << pieceBits_, reduction_.count);
      if (!reduction_.reduceRange(piece << pieceBits_, last, valueOf(piece))) {
        abandoned_ = true;
        return false;
      }
      // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): `end` is at most MostPieces
      spans_[piece] = static_cast<std::uint16_t>(span);
      piece += span;
    }
    return true;
  }

  void finish(void* result) {
    if (!abandoned_ && join(0, pieces())) std::memcpy(result, valueOf(0), reduction_.valueBytes);
  }

 private:
  static constexpr std::uint64_t FewestPieces = 256;
  static constexpr std::uint64_t MostPieces = 4096;

  char* valueOf(std::uint64_t piece) noexcept {
    return (onHeap_ ? onHeap_.get() : onStack_) + piece * reduction_.valueBytes;
  }

  // Leaves the tree over `count` pieces in the first one's place.
  bool join(std::uint64_t first, std::uint64_t count) {
    if (spans_[first] >= count) return true;
    const std::uint64_t half = detail::leftSubtree(count);
    return join(first, half) && join(first + half, count - half) &&
           reduction_.combine(valueOf(first), valueOf(first + half));
  }

  const Reduction& reduction_;
  unsigned pieceBits_ = 0;
  std::atomic<bool> abandoned_{false};
  std::uint16_t spans_[MostPieces];
  char onStack_[16384];
  std::unique_ptr<char[]> onHeap_;
};

}  // namespace

void reduceOnHost(const Reduction& reduction, void* result, Schedule schedule, CallSite::OnHost& site) {
  Subtrees subtrees(reduction);
  const auto reduce = [&](std::uint64_t begin, std::uint64_t end) { return subtrees.reduce(begin, end); };
  schedule(site, {subtrees.pieces(), subtrees.indicesEach(), reduce,
                  std::max<std::uint64_t>(1, detail::LongestLeaf / subtrees.indicesEach())});
  subtrees.finish(result);
}

}  // namespace gpurt::core
