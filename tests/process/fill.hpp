// One functor type, which files of different compilers share.
#pragma once

#include <algorithm>
#include <gpurt/gpurt.hpp>
#include <vector>

struct Fill {
  int* cells;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { cells[i] = 42; }
};

static int fillAndRead() {
  gpurt::Buffer<int> cells(1 << 20);
  cells.fill(0);  // the cache may hand out the block of an earlier call
  gpurt::parallelFor(cells.size(), Fill{cells.data()});
  const std::vector<int> found = cells.download();
  return *std::min_element(found.begin(), found.end());
}
