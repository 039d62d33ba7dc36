// One misuse of streams for each name on the command line, with a number that varies it. See waits.sh.
#include <unistd.h>

#include <cstdio>
#include <gpurt/algorithm.hpp>
#include <gpurt/array.hpp>
#include <map>
#include <string>

#include "wait_support.hpp"

namespace {

using gpurt::Buffer;
using gpurt::Stream;

constexpr std::size_t Small = 100;
constexpr std::size_t Large = 100000;

// A mistake that goes unnoticed must not be found by a destructor instead.
[[noreturn]] void show(double value) {
  std::printf("%g\n", value);
  std::fflush(stdout);
  _exit(0);
}

template <std::size_t Count>
void readVector(std::size_t index) {
  const Buffer<double> device = filled(Count, 1);
  std::vector<double> host(Count);
  const Stream stream;
  device.download(host, stream);
  show(peek(host[index]));
}

void readStack(std::size_t /*unused*/) {
  const Buffer<double> device = filled(1, 1);
  double host = 0;
  const Stream stream;
  GPURT_CHECK(gpurt::memcpyAsync(&host, device.data(), sizeof host, gpurt::MemcpyDefault, stream));
  show(peek(host));
}

void readAfterOtherWork(std::size_t /*unused*/) {
  Buffer<double> device = filled(Small, 1);
  std::vector<double> host(Small);
  const Stream stream;
  const Stream other;
  device.download(host, stream);
  gpurt::parallelFor(Small, Set{device.data(), 2}, stream);
  other.synchronize();
  std::puts("queued");
  std::fflush(stdout);
  show(peek(host[0]));
}

enum class Wait { None, EarlierEvent, OneQuery };

template <Wait Kind>
void readPinned(std::size_t write) {
  const Buffer<double> device = filled(Small, 1);
  Buffer<double> host = filled(Small, 0, gpurt::pinnedMemoryResource());
  GPURT_CHECK(gpurt::memSetLabel(host.data(), "staging"));
  const Stream stream;
  const gpurt::Event tooEarly;
  tooEarly.record(stream);
  device.download(host.data(), Small, stream);
  if (Kind == Wait::EarlierEvent) tooEarly.synchronize();
  if (Kind == Wait::OneQuery) static_cast<void>(stream.isDone());
  if (write != 0) poke(host.data()[3], 5);
  show(write != 0 ? 0 : peek(host.data()[3]));
}

void readRow(std::size_t index) {
  const Buffer<double> device = filled(4, 1);
  std::vector<double> host(40);
  const Stream stream;
  GPURT_CHECK(gpurt::memcpy2DAsync(host.data(), 80, device.data(), 8, 8, 4, gpurt::MemcpyDefault, stream));
  show(peek(host[index]));
}

void readFilled(std::size_t /*unused*/) {
  Buffer<double> host = filled(Small, 1, gpurt::pinnedMemoryResource());
  const Stream stream;
  GPURT_CHECK(gpurt::memFillAsync(host.data(), 0, Small * sizeof(double), stream));
  show(peek(host.data()[0]));
}

void readManaged(std::size_t inputFirst) {
  const Buffer<double> in = filled(Small, 1, gpurt::managedMemoryResource());
  Buffer<double> out = filled(Small, 1, gpurt::managedMemoryResource());
  const Stream stream;
  gpurt::parallelFor(Small, Twice{in.data(), out.data()}, {stream, "twice"});
  if (inputFirst != 0) std::printf("%g\n", peek(in.data()[0]));
  show(peek(out.data()[7]));
}

void readReduction(std::size_t /*unused*/) {
  const Buffer<double> in = filled(Small, 1);
  Buffer<double> sum = filled(1, 0, gpurt::mappedMemoryResource());
  const Stream stream;
  gpurt::parallelReduceInto(sum.data(), Small, 0.0, gpurt::Plus{}, Load{in.data()}, stream);
  show(peek(sum.data()[0]));
}

void readScan(std::size_t /*unused*/) {
  Buffer<double> values = filled(Small, 1, gpurt::managedMemoryResource());
  const Stream stream;
  gpurt::inclusiveScan(values, values, stream);
  show(peek(values.data()[Small - 1]));
}

enum class Writer { Copy, FaceFill, Loop };

// Reads a row's last point, after a ghost cell that nothing writes.
template <Writer Kind>
void readGrid(std::size_t row) {
  const gpurt::Box2 interior{{0, 1200}, {0, 600}};
  gpurt::Array<double, 2> device(interior);
  gpurt::Array<double, 2> grid(grow(interior, 32), "grid", gpurt::managedMemoryResource());
  device.fill(2);
  grid.fill(1);
  const Stream stream;
  if (Kind == Writer::Copy) gpurt::copy(grid.part(interior), device, stream);
  if (Kind == Writer::FaceFill) gpurt::fill(grid.part(face(interior, 0, gpurt::Side::High)), 2.0, stream);
  if (Kind == Writer::Loop) {
    gpurt::parallelFor(interior, [u = grid.view()](int i, int j) { u(i, j) = 2; }, stream);
  } else {
    static_cast<void>(peek(grid(1200, 500)));
  }
  show(peek(grid(1199, static_cast<int>(row))));
}

// The ghost cells share their pages with the cell that is read, or else one far from it is used often.
template <bool WholeColumn>
void readAfterGhosts(std::size_t side) {
  const int n = static_cast<int>(side);
  const gpurt::Box2 interior{{0, n}, {0, n}};
  gpurt::Array<double, 2> grid(grow(interior, 1), "grid", gpurt::managedMemoryResource());
  grid.fill(1);
  const Stream stream;
  gpurt::parallelFor(interior, [u = grid.view()](int i, int j) { u(i, j) = 2; }, stream);
  for (int turn = 0; turn < (WholeColumn ? n : 5000); ++turn) poke(grid(-1, WholeColumn ? turn : n - 2), 7.0);
  show(peek(grid(3, 4)));
}

void reuseSource(std::size_t /*unused*/) {
  Buffer<double> device(Small);
  std::vector<double> host(Small, 1);
  const gpurt::ScopedPin pin(host.data(), Small);
  const Stream stream;
  device.upload(host, stream);
  poke(host[3], 2);
  stream.synchronize();
  show(0);
}

void freeTarget(std::size_t /*unused*/) {
  const Buffer<double> device = filled(Large, 1);
  const Stream stream;
  {
    std::vector<double> host(Large);
    device.download(host, stream);
  }
  stream.synchronize();
  show(0);
}

enum Variation : std::size_t {
  WaitForReaderFirst = 1,
  InManagedMemory = 2,
  WrittenByScan = 4,
  WithEvent = 8
};

// Shows 4 if the writer comes first, and 2 otherwise.
void twoStreams(std::size_t variation) {
  auto& resource =
      (variation & InManagedMemory) != 0 ? gpurt::managedMemoryResource() : gpurt::memoryResource();
  Buffer<double> shared = filled(2, 1, resource);
  Buffer<double> result = filled(2, 0, resource);
  const Stream writer;
  const Stream reader;
  const gpurt::Event written;
  (variation & WrittenByScan) != 0 ? gpurt::inclusiveScan(shared, shared, writer)
                                   : gpurt::parallelFor(2, Set{shared.data(), 2}, writer);
  written.record(writer);
  if ((variation & WithEvent) != 0) reader.waitFor(written);
  gpurt::parallelFor(2, Twice{shared.data(), result.data()}, reader);
  ((variation & WaitForReaderFirst) != 0 ? reader : writer).synchronize();
  show(result.download()[1]);
}

void freeOnOtherStream(std::size_t /*unused*/) {
  const Stream user;
  const Stream owner;
  void* block = nullptr;
  GPURT_CHECK(gpurt_mem_alloc(&block, 8));
  gpurt::parallelFor(1, Set{static_cast<double*>(block), 1}, user);
  GPURT_CHECK(gpurt_mem_free_async(block, owner));
  user.synchronize();
  show(0);
}

template <std::size_t Count>
void overrun(std::size_t queued) {
  Buffer<double> device(Count);
  const Stream stream;
  gpurt::parallelFor(Count + 1, Set{device.data(), 1},
                     {queued != 0 ? stream : static_cast<gpurt_stream*>(nullptr), "flux"});
  stream.synchronize();
  show(0);
}

struct SetThrough {
  double* const* table;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { table[0][i] = 1; }
};

void overrunThroughTable(std::size_t managed) {
  {
    Buffer<double> target(Small, managed != 0 ? gpurt::managedMemoryResource() : gpurt::memoryResource());
    const Buffer<double*> table(std::vector<double*>{target.data()});
    gpurt::parallelFor(Small + 1, SetThrough{table.data()});
  }
  show(0);
}

void readInBatch(std::size_t waits) {
  Buffer<double> managed(std::vector<double>(Small), gpurt::managedMemoryResource());
  gpurt::Batch().run([&] {
    gpurt::parallelFor(Small, Set{managed.data(), 2}, "set");
    if (waits != 0) GPURT_CHECK(gpurt::deviceSynchronize());
    show(peek(managed.data()[7]));
  });
}

void changeInputInBatch(std::size_t variation) {
  struct Add {
    const double* input;
    double* total;
    GPURT_HOST_DEVICE void operator()(std::size_t /*i*/) const { *total += *input; }
  };
  Buffer<double> input(std::vector<double>{1}, gpurt::managedMemoryResource());
  Buffer<double> total = filled(1, 0);
  gpurt::Batch().run([&] {
    gpurt::parallelFor(1, Add{input.data(), total.data()}, "add");
    if (variation == 1) *input.data() = peek(*input.data()) + 1;
    if (variation == 2) show(peek(*input.data()));
    if (variation == 3) GPURT_CHECK(gpurt::deviceSynchronize());
    *input.data() = 2;
    show(gpurt::downloadValue(total.data()));
  });
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)(std::size_t)> mistakes = {
      {"small-vector", readVector<Small>},
      {"large-vector", readVector<Large>},
      {"stack", readStack},
      {"after-other-work", readAfterOtherWork},
      {"pinned", readPinned<Wait::None>},
      {"earlier-event", readPinned<Wait::EarlierEvent>},
      {"one-query", readPinned<Wait::OneQuery>},
      {"row", readRow},
      {"fill", readFilled},
      {"managed", readManaged},
      {"in-batch", readInBatch},
      {"input-in-batch", changeInputInBatch},
      {"reduction", readReduction},
      {"scan", readScan},
      {"grid-copy", readGrid<Writer::Copy>},
      {"grid-fill", readGrid<Writer::FaceFill>},
      {"grid-loop", readGrid<Writer::Loop>},
      {"after-ghosts", readAfterGhosts<true>},
      {"after-one-ghost", readAfterGhosts<false>},
      {"reuse-source", reuseSource},
      {"free-target", freeTarget},
      {"two-streams", twoStreams},
      {"free-on-other-stream", freeOnOtherStream},
      {"into-slack", overrun<Small>},
      {"into-guard", overrun<512>},
      {"through-table", overrunThroughTable}};
  mistakes.at(argv[1])(argv[2] != nullptr ? std::stoul(argv[2]) : 0);
}
