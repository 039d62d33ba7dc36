/// \file
/// The algorithms on flat arrays. Under a GPU compiler this reads CUB or rocPRIM; <gpurt/reduce.hpp> does
/// not.
#pragma once

#include <gpurt/gpurt.hpp>
#include <gpurt/morton.hpp>
#include <gpurt/ordered.hpp>
#include <gpurt/reduce.hpp>
#include <gpurt/scan.hpp>
#include <gpurt/select.hpp>
#include <gpurt/sort.hpp>
