// Compiled with the headers of release 1.0.
#include <cstdio>
#include <gpurt/gpurt.hpp>

namespace {

struct AppendTwo {
  int* number;
  GPURT_HOST_DEVICE void operator()(std::size_t /*i*/) const { *number = 10 * *number + 2; }
};

struct Lender {
  void* allocate(std::size_t /*bytes*/, std::size_t /*alignment*/) { return cell.data(); }
  void deallocate(void* /*block*/, std::size_t /*bytes*/, std::size_t /*alignment*/) {
    std::printf("%d when freed\n", *cell.data());
  }
  static bool isHostAccessible() { return true; }
  static bool isDeviceAccessible() { return true; }

  gpurt::Buffer<int> cell{1, gpurt::mappedMemoryResource()};
};

}  // namespace

void appendTwo(int* number) { gpurt::parallelFor(1, AppendTwo{number}); }

gpurt::MemoryResource& resourceOfOneInt() {
  static Lender lender;
  static gpurt::MemoryResource resource(lender);
  return resource;
}
