/// \file
/// Random numbers for functors, which need no memory and are the same on every back end.
#pragma once

#include <gpurt/detail/failure.hpp>
#include <gpurt/detail/portable/random.hpp>
