#include "kernels/job.hpp"

#include <cstring>
#include <gpurt/detail/functor_copies.hpp>
#include <utility>

#include "backends/choice.hpp"
#include "base/process.hpp"
#include "loops/loop.hpp"
#include "queue/streams.hpp"

namespace gpurt::core {

Function::Function(Request request) : origin_(std::move(request)) {
  const Request& kept = std::get<Request>(origin_);
  names_ = {kept.name.c_str(), nullptr};
  checksBounds_ = kept.checksBounds;
  mayPrint_ = kept.source.mayPrint;
}

Function::Function(const LinkedKernel& linked)
    : origin_(linked),
      names_{linked.described->name, linked.described->parameters},
      checksBounds_(linked.checksBounds),
      mayPrint_((linked.unit->flags & GPURT_ABI_UNIT_PRINTS) != 0) {}

const LoadedFunction& Function::with(Uses wanted, Backend& backend, int device) {
  {
    const Lock lock(Mutex::Programs);
    for (auto [next, end] = loaded_.equal_range(device); next != end; ++next) {
      if (next->second->has(wanted)) return *next->second;
    }
  }
  const Request* request = std::get_if<Request>(&origin_);
  std::shared_ptr<const LoadedFunction> function =
      request != nullptr ? loadFunction(*request, wanted, backend, device)
                         : loadFunction(std::get<LinkedKernel>(origin_), backend, device);
  const Lock lock(Mutex::Programs);
  return *loaded_.emplace(device, std::move(function))->second;
}

Job::Job(std::shared_ptr<Function> called, const KernelCall& call, int indices, const AnyBounds& bounds)
    : function(std::move(called)),
      running(backend()),
      device(streamOrDefault(running, call.stream).device),
      code(&function->with(LikelyUses, running, device)),
      rank(indices),
      box(bounds),
      arguments(running, function->names(), code->signature, rank, box, call),
      stream(call.stream) {}

void Job::run(Use chosen, gpurt_abi_loop loop, unsigned itemsPerThread,
              decltype(gpurt_abi_variant::launch) launch) {
  use = chosen;
  if (takesLargeBox(use) && code->signature.bytes > detail::MostArgumentBytesBesideLargeBox) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "the parameters of %s take %u bytes, and this call has room for %u; put some behind a pointer",
         name(), code->signature.bytes, detail::MostArgumentBytesBesideLargeBox);
  }
  // It may compile, and so must come before the loop is queued: a failure is then the launching call's.
  if (!code->has(bitOf(use))) code = &function->with(bitOf(use), running, device);
  if (!code->variables.empty()) refresh(code->variables, running, device);
  if (servesEveryRank(code->uses, use)) {
    // Each further integer argument becomes an axis with that one index.
    for (; rank < static_cast<int>(code->signature.indices); ++rank) {
      const detail::Parameter& parameter = code->signature.parameters[rank];
      std::memcpy(&box.begin[rank], static_cast<const char*>(arguments.data()) + parameter.offset,
                  parameter.bytes);
    }
  }
  const auto inspect = [](const gpurt_abi_loop* described, gpurt_abi_kernel_traits* traits) -> gpurt_error {
    const Job& job = of(described);
    job.running.modules.inspect(job.entryPoints().main, *traits);
    return GPURT_SUCCESS;
  };
  const gpurt_abi_variant variant{detail::KernelBlockSize, 0, itemsPerThread, 0, launch, inspect};
  loop.size = sizeof loop;
  loop.compiled_for = running.id;
  if (rank > 1) loop.flags |= GPURT_ABI_LOOP_OVER_BOXES;
  loop.flags |= function->checksBounds() ? GPURT_ABI_LOOP_CHECKS_BOUNDS : GPURT_ABI_LOOP_HOLDABLE;
  loop.count = box.points();
  loop.variant_count = 1;
  loop.variants = &variant;
  loop.identity = static_cast<const void*>(&entryPoints());
  loop.stream = stream;
  loop.label = loop.file = name();
  detail::lendFunctor(loop, *this);
  runLoop(loop);
}

}  // namespace gpurt::core
