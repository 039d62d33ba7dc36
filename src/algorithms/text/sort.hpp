// A radix sort of KEY bits of one KIND, with a VALUE each if HAS_VALUES. One kernel counts every pass's
// digits, and then each pass reads and writes the data once. That is the "onesweep" of Adinets and Merrill.
using Key = KEY;
using Value = VALUE;
constexpr KeyKind Kind = static_cast<KeyKind>(KIND);

constexpr unsigned Passes = sizeof(Key);
constexpr unsigned Rounds = sortRoundsOf(sizeof(Key), HAS_VALUES ? sizeof(Value) : 0);
constexpr unsigned Tile = SortThreads * Rounds;
constexpr unsigned Groups = SortThreads / Lanes;
static_assert(SortThreads == Digits && PlainThreads == Digits, "each thread minds one digit");

KERNEL(PlainThreads, 4) countDigits(const Key* keys, uint64_t count, uint64_t* totals, uint64_t trail) {
  __shared__ unsigned counts[Passes][Digits];
  for (unsigned pass = 0; pass < Passes; ++pass) counts[pass][threadIdx.x] = 0;
  __syncthreads();
  awaitPredecessor(trail);
  for (uint64_t start = uint64_t{blockIdx.x} * Tile; start < count; start += uint64_t{gridDim.x} * Tile) {
    const uint64_t present = count - start;
    Key own[Rounds];
#pragma unroll
    for (unsigned round = 0; round < Rounds; ++round) {
      const unsigned place = round * PlainThreads + threadIdx.x;
      own[round] = place < present ? keys[start + place] : 0;
    }
#pragma unroll
    for (unsigned round = 0; round < Rounds; ++round) {
      if (round * PlainThreads + threadIdx.x >= present) break;
#pragma unroll
      for (unsigned pass = 0; pass < Passes; ++pass)
        ::atomicAdd(&counts[pass][digitOf(own[round], Kind, pass)], 1U);
    }
  }
  __syncthreads();
  for (unsigned pass = 0; pass < Passes; ++pass) {
    if (const unsigned found = counts[pass][threadIdx.x])
      gpurt::atomicAdd(totals + pass * Digits + threadIdx.x, found);
  }
}

// The sum over the earlier threads of the block.
template <class T>
__device__ __forceinline__ T sumBeforeThread(T value) {
  __shared__ T ofGroup[Groups];
  const T upTo = scanLanes(value, gpurt::Plus{});
  if (thisLane() == Lanes - 1) ofGroup[thisGroup()] = upTo;
  __syncthreads();
  T before = upTo - value;
  for (unsigned group = 0; group < Groups; ++group) before += group < thisGroup() ? ofGroup[group] : 0;
  return before;
}

__device__ __forceinline__ unsigned lanesWithDigit(unsigned digit) {
  unsigned lanes = ~0U;
#pragma unroll
  for (unsigned bit = 1; bit < Digits; bit *= 2) {
    const bool isSet = (digit & bit) != 0;
    const unsigned set = lanesWhere(isSet);
    lanes &= isSet ? set : ~set;
  }
  return lanes;
}

// Tiles post their count of each digit, and then where its next key goes. A mark in the top byte tells which,
// and rises with the pass, so the words need no clearing between passes.
struct DigitPosts {
  static constexpr unsigned MarkShift = 56;

  __device__ __forceinline__ void write(unsigned tile, bool isPlace, uint64_t number) const {
    post(words + uint64_t{tile} * Digits + threadIdx.x, (ownMark + (isPlace ? 1 : 0)) << MarkShift | number);
  }

  // Where the first key of this tile with this thread's digit goes. The first tile only ever posts places.
  __device__ __forceinline__ uint64_t lookBack(unsigned tile) const {
    uint64_t before = 0;
    for (const uint64_t* word = words + uint64_t{tile - 1} * Digits + threadIdx.x;;) {
      const uint64_t message = peek(word);
      if (message >> MarkShift < ownMark) continue;
      before += message % (uint64_t{1} << MarkShift);
      if (message >> MarkShift > ownMark) return before;
      word -= Digits;
    }
  }

  uint64_t* words;
  uint64_t ownMark;
};

// `words` has a ticket for each pass, the totals of countDigits, and the posts.
KERNEL(SortThreads, 3)
sweep(const Key* keys, Key* sortedKeys, const Value* values, Value* sortedValues, uint64_t count,
      unsigned pass, uint64_t* words, uint64_t trail) {
  __shared__ unsigned placeOf[Groups][Digits];  // first a group's count, then its first place in the tile
  __shared__ uint64_t shiftOf[Digits];          // from a place in the tile to that in the array
  __shared__ union {
    Key keys[Tile];
    Value values[Tile];
  } inOrder;
  for (unsigned group = 0; group < Groups; ++group) placeOf[group][threadIdx.x] = 0;
  awaitPredecessor(trail);
  const unsigned tile = takeTile(words + pass);
  const uint64_t start = uint64_t{tile} * Tile;
  const unsigned present = count - start < Tile ? static_cast<unsigned>(count - start) : Tile;
  const unsigned first = thisGroup() * Rounds * Lanes + thisLane();

  // Beyond the array, keys have the highest digit in every pass, and so stay at the end.
  constexpr Key Highest = Kind == KeyKind::Unsigned ? ~Key{0} : ~Key{0} >> 1;
  Key own[Rounds];
#pragma unroll
  for (unsigned round = 0; round < Rounds; ++round)
    own[round] = first + round * Lanes < present ? keys[start + first + round * Lanes] : Highest;
  unsigned* const ofGroup = placeOf[thisGroup()];
#pragma unroll
  for (unsigned round = 0; round < Rounds; ++round)
    ::atomicAdd(ofGroup + digitOf(own[round], Kind, pass), 1U);
  __syncthreads();

  // Counting first lets later tiles go on while this one orders its keys.
  const DigitPosts posts{words + TicketWords + Passes * Digits, 2 * pass + 1};
  unsigned ofTile = 0;
  for (unsigned group = 0; group < Groups; ++group) ofTile += placeOf[group][threadIdx.x];
  if (tile != 0) posts.write(tile, false, ofTile);
  const unsigned firstPlace = sumBeforeThread(ofTile);
  for (unsigned group = 0, next = firstPlace; group < Groups; ++group) {
    const unsigned found = placeOf[group][threadIdx.x];
    placeOf[group][threadIdx.x] = next;
    next += found;
  }
  __syncthreads();

  unsigned places[Rounds];
#pragma unroll
  for (unsigned round = 0; round < Rounds; ++round) {
    const unsigned digit = digitOf(own[round], Kind, pass);
    const unsigned equal = lanesWithDigit(digit);
    const unsigned leader = Lanes - 1 - __clz(equal);
    const unsigned earlier = __popc(equal & earlierLanes());
    unsigned place = 0;
    if (thisLane() == leader) place = ::atomicAdd(ofGroup + digit, earlier + 1);
    places[round] = fromLane(place, leader) + earlier;
    inOrder.keys[places[round]] = own[round];
  }
  [[maybe_unused]] Value carried[Rounds];
  if constexpr (HAS_VALUES) {
#pragma unroll
    for (unsigned round = 0; round < Rounds; ++round)
      carried[round] = first + round * Lanes < present ? values[start + first + round * Lanes] : 0;
  }

  const uint64_t target =
      tile != 0 ? posts.lookBack(tile) : sumBeforeThread(words[TicketWords + pass * Digits + threadIdx.x]);
  posts.write(tile, true, target + ofTile);
  shiftOf[threadIdx.x] = target - firstPlace;
  __syncthreads();

  unsigned digits[(Rounds + 3) / 4] = {};
#pragma unroll
  for (unsigned round = 0; round < Rounds; ++round) {
    const unsigned place = round * SortThreads + threadIdx.x;
    const Key key = inOrder.keys[place];
    const unsigned digit = digitOf(key, Kind, pass);
    digits[round / 4] |= digit << round % 4 * 8;
    if (place < present) sortedKeys[shiftOf[digit] + place] = key;
  }
  if constexpr (HAS_VALUES) {
    __syncthreads();
#pragma unroll
    for (unsigned round = 0; round < Rounds; ++round) inOrder.values[places[round]] = carried[round];
    __syncthreads();
#pragma unroll
    for (unsigned round = 0; round < Rounds; ++round) {
      const unsigned place = round * SortThreads + threadIdx.x;
      const unsigned digit = (digits[round / 4] >> round % 4 * 8) % Digits;
      if (place < present) sortedValues[shiftOf[digit] + place] = inOrder.values[place];
    }
  }
}

// Values of other sizes stay where they are while their numbers are sorted. Each is `width` of WORD.
using Word = WORD;

KERNEL(PlainThreads, 1)
setAside(const Word* values, Word* copy, Value* numbers, uint64_t count, uint64_t width, uint64_t trail) {
  awaitPredecessor(trail);
  forEachBelow(count, [&](uint64_t place) { numbers[place] = static_cast<Value>(place); });
  forEachBelow(count * width, [&](uint64_t word) { copy[word] = values[word]; });
}

KERNEL(PlainThreads, 1)
gather(Word* values, const Word* copy, const Value* numbers, uint64_t count, uint64_t width, uint64_t trail) {
  awaitPredecessor(trail);
  forEachBelow(count * width,
               [&](uint64_t word) { values[word] = copy[numbers[word / width] * width + word % width]; });
}
