/// \file
/// A non-owning span of a one-dimensional array, for functors to capture.
#pragma once

#include <cstddef>
#include <gpurt/detail/portable/pod_span.hpp>
#include <type_traits>
