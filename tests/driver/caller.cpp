// A loop that calls a function in callee.cpp.
#include <cstdio>
#include <gpurt/gpurt.hpp>

GPURT_HOST_DEVICE int tripled(int x);

int main() {
  gpurt::Buffer<int> values(3);
  int* out = values.data();
  gpurt::parallelFor(3, [=] GPURT_HOST_DEVICE(std::size_t i) { out[i] = tripled(static_cast<int>(i)); });
  const auto result = values.download();
  std::printf("%d %d %d on %s\n", result[0], result[1], result[2], gpurt::backendName());
}
