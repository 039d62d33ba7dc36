#include "backends/markers.hpp"

// Toolkits that are installed in parts may lack it.
#if defined(GPURT_WITH_CUDA) && __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

#include "backends/call_sites.hpp"
#include "base/environment.hpp"
#include "base/shared_library.hpp"

namespace gpurt::core {
namespace {

struct Markers {
  int (*push)(const char*) = nullptr;
  int (*pop)() = nullptr;
};

Markers findMarkers() {
#ifdef NVTX_VERSION
  if (!environmentText("NVTX_INJECTION64_PATH").empty()) return {nvtxRangePushA, nvtxRangePop};
#endif
  // A profiler loads ROCTX itself, so finding it loaded is how we know of one.
  for (const char* name :
       {"librocprofiler-sdk-roctx.so.1", "librocprofiler-sdk-roctx.so.0", "libroctx64.so.4"}) {
    const SharedLibrary roctx = SharedLibrary::ifLoaded(name);
    Markers found;
    if (roctx && roctx.tryBind(found.pop, "roctxRangePop") && roctx.tryBind(found.push, "roctxRangePushA"))
      return found;
  }
  return {};
}

const Markers& markers() noexcept {
  static const Markers attached = [] {
    Markers found;
    attempt([&] { found = findMarkers(); });
    return found;
  }();
  return attached;
}

}  // namespace

bool isTraced() noexcept { return markers().push != nullptr; }

void pushMarker(const char* name) noexcept {
  if (isTraced()) markers().push(name);
}

void popMarker() noexcept {
  if (isTraced()) markers().pop();
}

LoopMarker::LoopMarker(const gpurt_abi_loop& loop) {
  if (isTraced()) pushMarker(nameOf(loop).c_str());
}

}  // namespace gpurt::core
