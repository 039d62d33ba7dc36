// How the CPU's threads divide a loop. Each starts on its own share, as in a static schedule, and then steals
// from the others'. A call site that has proved cheap runs on the caller alone.
#pragma once

#include <cstdint>

#include "backends/call_sites.hpp"
#include "base/function_ref.hpp"

namespace gpurt::core {

// A loop's indices, in `count` pieces of `indicesEach`.
struct Pieces {
  std::uint64_t count;
  std::uint64_t indicesEach;
  // Runs some of them, on any thread. False abandons those not yet begun.
  FunctionRef<bool(std::uint64_t begin, std::uint64_t end)> run;
  // Aligned runs of this many pieces are much faster than their parts, if the functor is cheap.
  std::uint64_t grain = 1;
};

using Schedule = void (*)(CallSite::OnHost& site, const Pieces& pieces);

void shareAmongThreads(CallSite::OnHost& site, const Pieces& pieces);

}  // namespace gpurt::core
