// The text that a compiler gets for a plan, and the symbols that it then makes.
#pragma once

#include "kernels/compiler.hpp"
#include "kernels/plan.hpp"

namespace gpurt::core {

// The names of files in a compiler's messages: gpurt's own text, as text/platform.hpp calls it, and the lines
// that name the functions.
constexpr const char* OwnText = "gpurt's text";
constexpr const char* CallText = "gpurt's call";

// As in text/entry_points.hpp. Only code that checks bounds has the second.
constexpr const char* SignaturesSymbol = "gpurt_signatures";
constexpr const char* WatchBoundsSymbol = "gpurt_watch_bounds";

// What the library calls for one use. Only a GPU's reduction has the last two.
template <class T>
struct EntryPoints {
  T main;
  T wide;
  T partials;
};

// Their symbols, or "". `number` is the function's place in the plan.
EntryPoints<std::string> symbolsOf(const Plan& plan, std::size_t number, Use use, bool onHost);

// What every unit starts with.
std::string_view preludeText() noexcept;
Unit unitFor(const Request& request, const Plan& plan, bool onHost);

}  // namespace gpurt::core
