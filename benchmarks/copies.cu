// memcpy between pageable memory and the device. The bus's own speed is that of a copy with pinned memory.
#include "pipeline.hpp"

namespace bench {
namespace {

void upload(Pipeline& pipeline, const PipelineShape& shape, char* to, const char* from, std::size_t bytes) {
  const auto start = [&](Pipeline::Slot& slot) {
    shape.copy(slot.pinned.data(), from + slot.first, slot.count);
    ok(cudaMemcpyAsync(to + slot.first, slot.pinned.data(), slot.count, cudaMemcpyHostToDevice,
                       slot.stream.native()));
  };
  pipeline.run(shape, bytes, 1, start, [](Pipeline::Slot&) {});
}

void download(Pipeline& pipeline, const PipelineShape& shape, char* to, const char* from, std::size_t bytes) {
  const auto start = [&](Pipeline::Slot& slot) {
    ok(cudaMemcpyAsync(slot.pinned.data(), from + slot.first, slot.count, cudaMemcpyDeviceToHost,
                       slot.stream.native()));
  };
  const auto finish = [&](Pipeline::Slot& slot) {
    shape.copy(to + slot.first, slot.pinned.data(), slot.count);
  };
  pipeline.run(shape, bytes, 1, start, finish);
}

void copyAndWait(void* to, const void* from, std::size_t bytes) {
  ok(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  wait();
}

void raceCopy(Race& race, std::size_t bytes, bool up, double targetOverObvious) {
  gpurt::Buffer<char> device = randomBuffer<char>(bytes);
  std::vector<char> host = device.download();
  gpurt::Buffer<char> pinned(host, gpurt::pinnedMemoryResource());
  char* const to = up ? device.data() : host.data();
  const char* const from = up ? host.data() : device.data();
  race.add("gpurt", [&] { GPURT_CHECK(gpurt::memcpy(to, from, bytes, gpurt::MemcpyDefault)); });

  Pipeline pipeline;
  std::vector<std::string> peers;
  for (const PipelineShape& shape : Pipeline::shapesFor(bytes))
    race.add(peers.emplace_back(shape.name()),
             [&, shape] { (up ? upload : download)(pipeline, shape, to, from, bytes); });
  race.add(peers.emplace_back("cudaHostRegister"), [&] {
    const Registered registered(host.data(), bytes);
    copyAndWait(to, from, bytes);
  });
  race.add(peers.emplace_back("obvious: cudaMemcpy"), [&] { copyAndWait(to, from, bytes); });

  const char* written = to;
  race.add("the bus", [&] {
    char* const target = up ? to : pinned.data();
    copyAndWait(target, up ? pinned.data() : from, bytes);
    written = target;
  });

  const auto reset = [&] {
    pipeline.spoilBuffers();
    up ? spoil(device) : spoilOnHost(to, bytes);
    if (!up) spoilOnHost(pinned.data(), bytes);
    written = to;
  };
  race.check(reset, [&] { return up ? digestOfDevice(written, bytes) : digestOfHost(written, bytes); });
  race.target("gpurt", peers, 0).target("gpurt", {"obvious: cudaMemcpy"}, targetOverObvious);
  race.target("gpurt", {"the bus"}, 0).bytes(static_cast<double>(bytes)).warmUps(0).run();
}

[[maybe_unused]] const bool registered =
    addRace("memcpy/up-1GiB", 5, [](Race& race) { raceCopy(race, Gibibyte, true, 3); }) &&
    addRace("memcpy/down-1GiB", 5, [](Race& race) { raceCopy(race, Gibibyte, false, 3); }) &&
    addRace("memcpy/up-4MiB", 31, [](Race& race) { raceCopy(race, 4 << 20, true, 0); }) &&
    addRace("memcpy/down-4MiB", 31, [](Race& race) { raceCopy(race, 4 << 20, false, 0); });

}  // namespace
}  // namespace bench
