// A scan of NUMBER with COMBINE, in one pass.
using Number = NUMBER;

constexpr unsigned InPacket = PacketBytes / sizeof(Number);
constexpr unsigned InRound = Lanes * InPacket;
constexpr unsigned InGroup = ScanRounds * InRound;

struct alignas(PacketBytes) Packet {
  Number each[InPacket];
};

// `neutral` changes nothing that it is combined with, not even the sign of a zero.
template <bool Exclusive>
__device__ __forceinline__ void scanTile(const Number* in, Number* out, uint64_t count, Number neutral,
                                         Number initial, uint64_t* words) {
  const COMBINE combine;
  const unsigned tile = takeTile(words);
  const uint64_t start = (uint64_t{tile} * (ScanThreads / Lanes) + thisGroup()) * InGroup;
  const uint64_t first = start + thisLane() * InPacket;
  const bool inPackets =
      start + InGroup <= count &&
      (reinterpret_cast<uint64_t>(in) | reinterpret_cast<uint64_t>(out)) % PacketBytes == 0;

  Packet values[ScanRounds];
  if (inPackets) {
#pragma unroll
    for (unsigned round = 0; round < ScanRounds; ++round)
      values[round] = *reinterpret_cast<const Packet*>(in + first + round * InRound);
  } else {
#pragma unroll
    for (unsigned item = 0; item < ScanRounds * InPacket; ++item) {
      const uint64_t place = first + item / InPacket * InRound + item % InPacket;
      values[item / InPacket].each[item % InPacket] = place < count ? in[place] : neutral;
    }
  }

  Number ofGroup = neutral;
#pragma unroll
  for (unsigned round = 0; round < ScanRounds; ++round) {
    Number* const each = values[round].each;
#pragma unroll
    for (unsigned item = 1; item < InPacket; ++item) each[item] = combine(each[item - 1], each[item]);
    const Number upTo = combine(ofGroup, scanLanes(each[InPacket - 1], combine));
    // The first lane gets the last one's.
    const Number previous = fromLane(upTo, (thisLane() - 1) % Lanes);
    const Number before = thisLane() == 0 ? ofGroup : previous;
    ofGroup = fromLane(upTo, Lanes - 1);
#pragma unroll
    for (unsigned item = InPacket - 1; item != 0; --item)
      each[item] = combine(before, each[Exclusive ? item - 1 : item]);
    each[0] = Exclusive ? before : combine(before, each[0]);
  }

  Number before = totalBeforeGroup<ScanThreads>(words + TicketWords, tile, ofGroup, neutral, combine);
  if (Exclusive) before = combine(initial, before);
#pragma unroll
  for (unsigned round = 0; round < ScanRounds; ++round) {
    Number* const each = values[round].each;
    const uint64_t place = first + round * InRound;
#pragma unroll
    for (unsigned item = 0; item < InPacket; ++item) each[item] = combine(before, each[item]);
    if (inPackets) {
      *reinterpret_cast<Packet*>(out + place) = values[round];
      continue;
    }
#pragma unroll
    for (unsigned item = 0; item < InPacket; ++item) {
      if (place + item < count) out[place + item] = each[item];
    }
  }
}

KERNEL(ScanThreads, 3)
inclusive(const Number* in, Number* out, uint64_t count, Number neutral, Number initial, uint64_t* words,
          uint64_t trail) {
  awaitPredecessor(trail);
  scanTile<false>(in, out, count, neutral, initial, words);
}

KERNEL(ScanThreads, 3)
exclusive(const Number* in, Number* out, uint64_t count, Number neutral, Number initial, uint64_t* words,
          uint64_t trail) {
  awaitPredecessor(trail);
  scanTile<true>(in, out, count, neutral, initial, words);
}
