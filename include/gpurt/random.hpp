/// \file
/// Counter-based random numbers for functors. They need no stored state, and are the same on every back end,
/// except for the last bits of Random::normal().
#pragma once

#include <gpurt/detail/failure.hpp>
#include <gpurt/detail/portable/random.hpp>
