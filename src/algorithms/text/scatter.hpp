// The passes of a scatter-add of NUMBER, to cells that an array of CELL names.
using Number = NUMBER;
using Cell = CELL;
using Sums = ScatterSums<Number, 1>;

template <ScatterPass Pass>
__device__ __forceinline__ void runPass(const Sums& sums, const Number* values, const Cell* cells,
                                        uint64_t count, uint64_t trail) {
  const auto add = [&](size_t place, ScatterAdder<Number, 1>& adder) {
    adder.add({cells[place]}, values[place]);
  };
  scatterOnDevice<Pass>(sums, count, add, [&] { awaitPredecessor(trail); });
}

KERNEL(ScatterThreads, 1)
measure(const Sums sums, const Number* values, const Cell* cells, uint64_t count, uint64_t trail) {
  runPass<ScatterPass::Measure>(sums, values, cells, count, trail);
}

KERNEL(ScatterThreads, 1)
addNearby(const Sums sums, const Number* values, const Cell* cells, uint64_t count, uint64_t trail) {
  runPass<ScatterPass::Nearby>(sums, values, cells, count, trail);
}

KERNEL(ScatterThreads, 1)
addDirectly(const Sums sums, const Number* values, const Cell* cells, uint64_t count, uint64_t trail) {
  runPass<ScatterPass::Direct>(sums, values, cells, count, trail);
}

// `report` is null if nobody waits for it.
KERNEL(PlainThreads, 1) settle(const Sums sums, Sums::Findings* report, uint64_t trail) {
  awaitPredecessor(trail);
  const bool isFirst = blockIdx.x == 0 && threadIdx.x == 0;
  if (report != nullptr && isFirst) *report = *sums.findings;
  if (sums.findings->fault == Sums::Findings::NoFault)
    return forEachBelow(sums.target.size(),
                        [&](uint64_t cell) { sums.settle(sums.target.data()[cell], cell); });
  if (report != nullptr || !isFirst) return;
#ifdef __HIP__
  __builtin_trap();
#else
  __trap();
#endif
}
