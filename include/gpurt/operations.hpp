/// \file
/// Operations for reductions and scans.
#pragma once

#include <gpurt/detail/portable/operations.hpp>
