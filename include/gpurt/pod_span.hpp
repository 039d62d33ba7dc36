/// \file
/// A view of an array, for loops and their functors.
#pragma once

#include <cstddef>
#include <gpurt/detail/portable/pod_span.hpp>
#include <type_traits>
