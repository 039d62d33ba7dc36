// What the algorithms' GPU kernels and the library must agree on. Both sides read this file.
#pragma once

#include <gpurt/detail/portable/reduce_tree.hpp>

namespace gpurt::detail {

// For the kernels that take one element at a time.
constexpr unsigned PlainThreads = 256;

// A scan's thread takes ScanRounds packets of 16 bytes.
constexpr unsigned ScanThreads = 256;
constexpr unsigned ScanRounds = 12;
constexpr unsigned PacketBytes = 16;
constexpr unsigned ScanTileBytes = ScanThreads * ScanRounds * PacketBytes;

constexpr unsigned SelectThreads = 256;
constexpr unsigned SelectRounds = 16;
constexpr unsigned SelectTile = SelectThreads * SelectRounds;

// What a pass's tiles tell each other starts after this many words. The first counts the tiles that have
// begun.
constexpr unsigned TicketWords = 16;

// A sort orders the keys by one byte in each pass, the lowest first.
constexpr unsigned Digits = 256;
constexpr unsigned SortThreads = 256;
// Not marked for the device, since hipRTC 7 would then refuse to make a global constant with it.
constexpr unsigned sortRoundsOf(size_t keyBytes, size_t valueBytes) {
  return keyBytes == 8 || valueBytes == 8 ? 16 : 24;
}

enum class KeyKind { Unsigned, Signed, Real };

// A number that compares as the key with these bits does.
template <class Bits>
GPURT_HOST_DEVICE Bits orderOf(Bits bits, KeyKind kind) {
  constexpr Bits Sign = Bits{1} << (8 * sizeof(Bits) - 1);
  if (kind == KeyKind::Unsigned) return bits;
  // Negating gives both zeros one place.
  return kind == KeyKind::Real && bits >= Sign ? Bits{0} - bits : bits ^ Sign;
}

template <class Bits>
GPURT_HOST_DEVICE unsigned digitOf(Bits key, KeyKind kind, unsigned pass) {
  return static_cast<unsigned>(orderOf(key, kind) >> 8 * pass) % Digits;
}

}  // namespace gpurt::detail
