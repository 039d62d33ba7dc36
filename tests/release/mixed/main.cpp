// A batch of today's around a loop and a memory resource from release 1.0.
#include <gpurt/gpurt.hpp>

void appendTwo(int* number);
gpurt::MemoryResource& resourceOfOneInt();

int main() {
  gpurt::MemoryResource& resource = resourceOfOneInt();
  gpurt::Batch().run([&] {
    gpurt::Buffer<int> lent(1, resource);
    int* const number = lent.data();
    gpurt::parallelFor(1, [=] GPURT_HOST_DEVICE(std::size_t) { *number = 1; });
    appendTwo(number);
    gpurt::parallelFor(1, [=] GPURT_HOST_DEVICE(std::size_t) { *number = 10 * *number + 3; });
  });
}
