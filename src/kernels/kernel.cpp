#include "kernels/kernel.hpp"

#include "backends/choice.hpp"
#include "backends/devices.hpp"
#include "base/handle_table.hpp"
#include "queue/streams.hpp"

namespace gpurt::core {
namespace {

using detail::KernelBlockSize;

struct Kernel {
  static constexpr const char* Noun = "kernel";
  std::shared_ptr<Function> function;
};

auto& kernels() { return immortal<HandleTable<gpurt_kernel, Kernel>>(); }

gpurt_kernel* addKernel(const std::shared_ptr<Function>& function) {
  Backend& running = backend();
  function->with(LikelyUses, running, useCurrentDevice(running.devices));
  return kernels().add({function});
}

const detail::Signature& signatureOn(const gpurt_stream* stream, Function& function) {
  return function.with(LikelyUses, backend(), streamOrDefault(backend(), stream).device).signature;
}

int runRange(const gpurt_abi_loop* loop, std::uint64_t begin, std::uint64_t end) {
  const Job& job = Job::of(loop);
  job.callOnHost(&job.box, begin, end);
  return 0;
}

gpurt_error queueRange(const gpurt_abi_loop* loop, const gpurt_abi_launch* part) {
  const Job& job = Job::of(loop);
  const unsigned perBlock = KernelBlockSize * part->items_per_thread;
  const auto count = static_cast<unsigned>(part->count);
  return job.queue(job.entryPoints().main, {(count + perBlock - 1) / perBlock, 1, 1, KernelBlockSize}, *part,
                   job.arguments,
                   detail::RangePart{static_cast<std::uint64_t>(job.box.begin[0]) + part->first, count,
                                     perBlock, part->trail});
}

gpurt_error queueBox(const gpurt_abi_loop* loop, const gpurt_abi_launch* whole) {
  const Job& job = Job::of(loop);
  const auto queuePart = [&](const auto& part, const detail::GridSize& grid) {
    return job.queue(job.entryPoints().main, {grid.x, grid.y, grid.z, grid.threads}, *whole, job.arguments,
                     part, whole->trail);
  };
  return job.withBounds<2>([&](const auto& box) {
    return detail::launchOverBox(
        box, {KernelBlockSize, detail::MostThreadsOverBoxes, whole->items_per_thread}, queuePart);
  });
}

int runTeams(const gpurt_abi_loop* loop, std::uint64_t begin, std::uint64_t end, gpurt_abi_member* member) {
  Job::of(loop).callOnHost(member, static_cast<unsigned>(loop->team_scratch_bytes), begin, end);
  return 0;
}

gpurt_error queueTeams(const gpurt_abi_loop* loop, const gpurt_abi_launch* part) {
  const Job& job = Job::of(loop);
  const detail::TeamGrid grid = detail::teamGridOf(*loop, *part);
  return job.queue(job.entryPoints().main, {grid.blocks, 1, 1, grid.threads, grid.sharedBytes}, *part,
                   job.arguments, grid.part);
}

}  // namespace

gpurt_kernel* createKernel(Request request) {
  return addKernel(std::make_shared<Function>(std::move(request)));
}
gpurt_kernel* createKernel(const LinkedKernel& linked) {
  return addKernel(std::make_shared<Function>(linked));
}

void destroyKernel(const gpurt_kernel* handle) {
  kernels().destroy(handle, [](const Kernel&) {});
}

std::shared_ptr<Function> functionOf(const gpurt_kernel* handle) { return kernels().get(handle).function; }

std::size_t countParameters(const gpurt_kernel* handle, const gpurt_stream* stream) {
  return signatureOn(stream, *functionOf(handle)).count;
}

AnyBounds boxFor(const KernelCall& call, int rank, const std::int64_t* begin, const std::int64_t* end) {
  // Release 1.0 refused these ranks without reading the arrays, which may therefore be shorter.
  if (rank > 3 && rank <= GPURT_MAX_RANK) {
    const std::shared_ptr<Function> function = functionOf(call.kernel);
    checkRank(function->names().kernel, signatureOn(call.stream, *function), rank);
  }
  return boundsOf(rank, begin, end);
}

void launchKernel(const KernelCall& call, int rank, const AnyBounds& box) {
  Job job(functionOf(call.kernel), call, rank, box);
  gpurt_abi_loop loop{};
  loop.run_range = runRange;
  if (rank == 1) return job.run(loopOfRank(1), loop, detail::ItemsOfLightFunctors, queueRange);
  loop.flags = GPURT_ABI_LOOP_WHOLE;
  job.run(loopOfRank(static_cast<unsigned>(rank)), loop, detail::MarchOfLightFunctors, queueBox);
}

void launchTeams(const KernelCall& call, std::size_t teams, unsigned size, std::size_t scratchBytes) {
  if (size == 0) size = detail::UsualTeamSize;
  if (!detail::isTeamSize(size)) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "the team's size is %u; give a power of two up to %u, or 0 for the default", size,
         detail::LargestTeam);
  }
  Job job(functionOf(call.kernel), call, 1, rangeOf(teams));
  gpurt_abi_loop loop{};
  loop.run_teams = runTeams;
  loop.team_size = size;
  loop.team_scratch_bytes = scratchBytes;
  // The CPU's code does not depend on the size, and need not be compiled for each.
  job.run(teamsOfSize(job.running.work.usesLaunchSettings() ? size : detail::UsualTeamSize), loop, 1,
          queueTeams);
}

}  // namespace gpurt::core
