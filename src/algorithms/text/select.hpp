// Copies the elements whose FLAG is not zero. Each is `width` of WORD.
using Flag = FLAG;
using Word = WORD;

KERNEL(SelectThreads, 1)
selectFlagged(const Word* in, Word* out, const Flag* flags, uint64_t count, uint64_t width, uint64_t* words,
              uint64_t* total, uint64_t trail) {
  awaitPredecessor(trail);
  const unsigned tile = takeTile(words);
  const uint64_t first = uint64_t{tile} * SelectTile + thisGroup() * SelectRounds * Lanes + thisLane();
  bool isChosen[SelectRounds];
#pragma unroll
  for (unsigned round = 0; round < SelectRounds; ++round)
    isChosen[round] = first + round * Lanes < count && flags[first + round * Lanes] != 0;
  unsigned chosen[SelectRounds];
  uint64_t ofGroup = 0;
#pragma unroll
  for (unsigned round = 0; round < SelectRounds; ++round) {
    chosen[round] = lanesWhere(isChosen[round]);
    ofGroup += __popc(chosen[round]);
  }

  uint64_t next =
      totalBeforeGroup<SelectThreads>(words + TicketWords, tile, ofGroup, uint64_t{0}, gpurt::Plus{});
#pragma unroll
  for (unsigned round = 0; round < SelectRounds; ++round) {
    const Word* from = in + (first + round * Lanes) * width;
    Word* to = out + (next + __popc(chosen[round] & earlierLanes())) * width;
    if ((chosen[round] >> thisLane() & 1) != 0) {
#pragma unroll 1
      for (uint64_t word = 0; word < width; ++word) to[word] = from[word];
    }
    next += __popc(chosen[round]);
  }
  if (tile == gridDim.x - 1 && threadIdx.x == SelectThreads - 1) *total = next;
}
