// transform from host vector to host vector. All peers but the obvious one have their memory allocated
// beforehand.
#pragma once

#include <string>
#include <vector>

#include "pipeline.hpp"

namespace bench {

template <class Query>
class HostArrays {
 public:
  HostArrays(const Query& query, std::size_t n)
      : query_(query), points_(randomBuffer<Point>(n)), results_(n), in_(points_.download()), out_(n) {}

  void addTo(Race& race, double targetOverObvious) {
    race.add("gpurt", [this] { gpurt::transform(query_, in_, out_); });
    std::vector<std::string> peers;
    race.add(peers.emplace_back("cudaMemcpy"), [this] { copyRunCopy(points_.data(), results_.data()); });
    // Two small vectors may share a page, which cannot be registered twice.
    if (bytes() > Pipeline::SmallestChunk)
      race.add(peers.emplace_back("cudaHostRegister"), [this] { registerAndRun(); });
    for (const PipelineShape& shape : Pipeline::shapesFor(bytes())) {
      race.add(peers.emplace_back(shape.name()), [this, shape] { runPipeline(shape, false); });
      race.add(peers.emplace_back(shape.name() + " mapped"), [this, shape] { runPipeline(shape, true); });
    }
    race.add("obvious: allocate and copy", [this] { allocateAndRun(); });
    race.check([this] { reset(); },
               [this] { return digestOfHost(out_.data(), out_.size() * sizeof(float)); });
    race.target("gpurt", peers, 0).target("gpurt", {"obvious: allocate and copy"}, targetOverObvious);
  }

 private:
  using Point = sdf::Vec3;
  using Kernel = Map<Query, Point, float>;
  static constexpr std::size_t ElementBytes = sizeof(Point) + sizeof(float);

  std::size_t bytes() const { return in_.size() * ElementBytes; }

  void reset() {
    spoil(points_);
    spoil(results_);
    pipeline_.spoilBuffers();
    spoilOnHost(out_.data(), out_.size() * sizeof(float));
  }

  void copyRunCopy(Point* points, float* results) {
    ok(cudaMemcpy(points, in_.data(), in_.size() * sizeof *points, cudaMemcpyHostToDevice));
    queuePlain(in_.size(), Kernel{query_, points, results});
    ok(cudaMemcpy(out_.data(), results, out_.size() * sizeof *results, cudaMemcpyDeviceToHost));
  }

  void allocateAndRun() {
    Point* points = nullptr;
    float* results = nullptr;
    ok(cudaMalloc(&points, in_.size() * sizeof *points));
    ok(cudaMalloc(&results, out_.size() * sizeof *results));
    copyRunCopy(points, results);
    ok(cudaFree(points));
    ok(cudaFree(results));
  }

  void registerAndRun() {
    const Registered in(in_.data(), in_.size() * sizeof(Point)),
        out(out_.data(), out_.size() * sizeof(float));
    copyRunCopy(points_.data(), results_.data());
  }

  // If `mapped`, the kernel reads and writes the pinned buffer itself. A buffer holds the points, then the
  // results.
  void runPipeline(const PipelineShape& shape, bool mapped) {
    const auto start = [&](Pipeline::Slot& slot) {
      const std::size_t inBytes = slot.count * sizeof(Point);
      char *const pinned = slot.pinned.data(), *const used = mapped ? pinned : slot.onDevice.data();
      const auto queueCopy = [&](char* to, const char* from, std::size_t size) {
        if (!mapped) ok(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, slot.stream.native()));
      };
      shape.copy(pinned, in_.data() + slot.first, inBytes);
      queueCopy(used, pinned, inBytes);
      queuePlain(slot.count,
                 Kernel{query_, reinterpret_cast<Point*>(used), reinterpret_cast<float*>(used + inBytes)},
                 slot.stream.native());
      queueCopy(pinned + inBytes, used + inBytes, slot.count * sizeof(float));
    };
    const auto finish = [&](Pipeline::Slot& slot) {
      shape.copy(out_.data() + slot.first, slot.pinned.data() + slot.count * sizeof(Point),
                 slot.count * sizeof(float));
    };
    pipeline_.run(shape, in_.size(), ElementBytes, start, finish);
  }

  Query query_;
  gpurt::Buffer<Point> points_;
  gpurt::Buffer<float> results_;
  std::vector<Point> in_;
  std::vector<float> out_;
  Pipeline pipeline_;
};

}  // namespace bench
