// Gives each tile the total of all earlier ones, within one pass over the data. This is the decoupled
// look-back of Merrill and Garland: a tile posts its own total at once, and then its running total.

enum Posted : unsigned { Nothing, OwnTotal, RunningTotal };

// Each 32 bits of a total share a word with what they are. Words that agree on that belong together.
template <class T>
struct TileTotals {
  static constexpr unsigned Words = sizeof(T) / 4;

  __device__ __forceinline__ void write(unsigned tile, Posted what, T total) const {
    unsigned halves[Words];
    GPURT_DETAIL_COPY_BYTES(halves, &total, sizeof total);
    for (unsigned word = 0; word < Words; ++word)
      post(words + uint64_t{tile} * Words + word, uint64_t{what} << 32 | halves[word]);
  }

  __device__ __forceinline__ Posted read(unsigned tile, T& total) const {
    const uint64_t first = peek(words + uint64_t{tile} * Words);
    const uint64_t last = Words > 1 ? peek(words + uint64_t{tile} * Words + 1) : first;
    const unsigned halves[] = {static_cast<unsigned>(first), static_cast<unsigned>(last)};
    GPURT_DETAIL_COPY_BYTES(&total, halves, sizeof total);
    return first >> 32 == last >> 32 ? static_cast<Posted>(first >> 32) : Nothing;
  }

  uint64_t* words;
};

// For the block's first group. Each lane reads one earlier tile, and the last lane the nearest.
template <class T, class Combine>
__device__ __forceinline__ T lookBack(const TileTotals<T>& totals, unsigned tile, T neutral,
                                      const Combine& combine) {
  T before = neutral;
  for (unsigned end = tile;; end -= Lanes) {
    T total = neutral;
    Posted what = RunningTotal;
    do {
      if (end + thisLane() >= Lanes) what = totals.read(end + thisLane() - Lanes, total);
    } while (lanesWhere(what == Nothing) != 0);
    const unsigned running = lanesWhere(what == RunningTotal);
    if (running >> thisLane() > 1) total = neutral;
    before = combine(fromLane(scanLanes(total, combine), Lanes - 1), before);
    if (running != 0) return before;
  }
}

// Every thread gives its group's total, and gets that of all earlier groups, in this tile and before it.
template <unsigned Threads, class T, class Combine>
__device__ __forceinline__ T totalBeforeGroup(uint64_t* posts, unsigned tile, T ofGroup, T neutral,
                                              const Combine& combine) {
  constexpr unsigned Groups = Threads / Lanes;
  __shared__ T each[Groups];
  if (thisLane() == 0) each[thisGroup()] = ofGroup;
  __syncthreads();
  if (thisGroup() == 0) {
    const TileTotals<T> totals{posts};
    const T upTo = scanLanes(thisLane() < Groups ? each[thisLane()] : neutral, combine);
    if (thisLane() == Groups - 1) totals.write(tile, OwnTotal, upTo);
    const T before = lookBack(totals, tile, neutral, combine);
    const T running = combine(before, upTo);
    if (thisLane() == Groups - 1) totals.write(tile, RunningTotal, running);
    const T previous = fromLane(running, (thisLane() - 1) % Lanes);
    if (thisLane() < Groups) each[thisLane()] = thisLane() == 0 ? before : previous;
  }
  __syncthreads();
  return each[thisGroup()];
}
