// One functor type, which files of different compilers share.
#pragma once

#include <gpurt/gpurt.hpp>

struct Fill {
  int* cells;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { cells[i] = 42; }
};

static int fillAndRead() {
  gpurt::Buffer<int> cells(1 << 20);
  gpurt::parallelFor(cells.size(), Fill{cells.data()});
  return cells.download().back();
}
