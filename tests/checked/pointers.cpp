// One mistake with a pointer or a box for each name on the command line. See pointers.sh.
#include <sys/mman.h>

#include <cstring>
#include <gpurt/gpurt.hpp>
#include <string>

// The algorithms take a GPU compiler long to build, and examine their arguments alike under each.
#ifndef GPURT_GPU_COMPILE
#include <gpurt/algorithm.hpp>
#endif

using gpurt::PODSpan;

// Serves as every kind of functor.
struct Lookup {
  const unsigned* table;
  template <class... Arguments>
  GPURT_HOST_DEVICE unsigned operator()(Arguments... /*arguments*/) const {
    return *table;
  }
};

struct Unused {
  const unsigned* pointer;
  GPURT_HOST_DEVICE void operator()(std::size_t /*i*/) const {}
};

struct Flagged {
  struct {
    char flag;
    const unsigned* pointer;
  } parts[2];
  GPURT_HOST_DEVICE void operator()(std::size_t /*i*/) const {}
};

template <class Body>
struct Wrapped {
  Body body;
  std::size_t offset;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { body(i + offset); }
};

void runWrappedLambda(unsigned* cells) {
  const auto store = [=] GPURT_HOST_DEVICE(std::size_t i) { cells[i] = 1; };
  gpurt::parallelFor(1, Wrapped<decltype(store)>{store, 1});
}

namespace {

// Its padding holds most of a pointer to the stack, as if a call had left one there.
void runWithStalePadding(const unsigned* pointer) {
  Flagged functor{};
  const void* stale = &functor;
  for (auto& part : functor.parts) {
    std::memcpy(&part, static_cast<const void*>(&stale), sizeof stale);
    part.flag = 1;
    part.pointer = pointer;
  }
  gpurt::parallelFor(1, functor);
}

#ifndef GPURT_GPU_COMPILE
void runAlgorithms(const std::string& name, PODSpan<unsigned> device, PODSpan<unsigned> host) {
  const Lookup good{device.data()};
  const Lookup bad{host.data()};
  const auto choose = [&](const char* mistake) { return name == mistake ? bad : good; };
  const auto array = [&](const char* mistake, gpurt::Buffer<unsigned>& usual) {
    return name == mistake ? host : usual.span();
  };
  gpurt::Buffer<unsigned> in(host.size()), out(host.size());
  gpurt::parallelReduce(2, 0U, choose("combiner"), choose("reduced"));
  gpurt::parallelReduceInto(array("result", out).data(), 2, 0U, good, good);
  gpurt::parallelReduceInto(array("empty-result", out).data(), 0, 0U, good, good);
  gpurt::inclusiveScan(array("scan-input", in), out, choose("inclusive"));
  gpurt::exclusiveScan(in, out, 0U, choose("exclusive"));
  gpurt::selectIf(choose("predicate"), in, array("select-output", out));
  gpurt::sortByKey(in, array("sort-values", out));
  gpurt::transform(choose("pair"), in, array("second-input", in), out);
  const gpurt::Order order = gpurt::makeOrder(choose("key"), array("order-input", in));
  gpurt::transformOrdered(choose("query"), order, in, out);
  gpurt::transformOrdered(good, choose("own-key"), in, out);
  if (name == "freed-span") {
    const PODSpan<unsigned> dangling(gpurt::Buffer<unsigned>(1).data(), 1);
    gpurt::inclusiveScan(dangling, device.subspan(0, 1));
  }
}

void runBox(const gpurt::Box2& box) {
  gpurt::parallelFor(box, [](std::int64_t /*i*/, std::int64_t /*j*/) {});
}

void runBoxes(const std::string& name) {
  for (int call = 0; name == "corners" && call < 2; ++call) runBox({{1, 1}, {29, 19}});
  if (name == "uneven-corners") runBox({{0, 1}, {30, 30}});
  runBox({{0, 0}, {0, 20}});
  runBox({{1, 0}, {1, 20}});
  runBox({{0, 10}, {20, 20}});
  runBox({{30, 30}, {0, 20}});
  runBox({{0, 3}, {5, 20}});
  runBox({{3, 3}, {5, 20}});
}
#endif

}  // namespace

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  // Several pieces of a scan.
  std::vector<unsigned> host(13000, 1);
  gpurt::Buffer<unsigned> device(host), pinned(4, gpurt::pinnedMemoryResource()),
      mapped(4, gpurt::mappedMemoryResource());

  // This is like the addresses that a GPU's driver reserves.
  const void* reserved = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  gpurt::parallelFor(1, Unused{device.data() + device.size()});
  gpurt::parallelFor(1, Unused{mapped.data()});
  if (!gpurt::deviceAvailable()) gpurt::parallelFor(1, Unused{device.data() - 1000});
  gpurt::parallelFor(1, Unused{static_cast<const unsigned*>(reserved)});
  if (name == "pinned") gpurt::parallelFor(1, Unused{pinned.data()});
  if (name == "pinned-in-place") {
    const gpurt::ScopedPin pin(host.data(), host.size());
    gpurt::parallelFor(1, Unused{host.data()});
  }
  if (name == "freed") {
    const Unused dangling{gpurt::Buffer<unsigned>(8).data()};
    gpurt::parallelFor(1, dangling);
  }
  runWithStalePadding(name == "beside-padding" ? host.data() : device.data());
  runWrappedLambda(name == "wrapped-lambda" ? host.data() : device.data());
#ifndef GPURT_GPU_COMPILE
  if (name == "reference") gpurt::parallelFor(1, [&](std::size_t i) { host[i] = 2; });
  runAlgorithms(name, device, {host.data(), host.size()});
  runBoxes(name);
#endif
}
