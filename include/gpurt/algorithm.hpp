/// \file
/// The algorithms on one-dimensional arrays. Under a GPU compiler this header includes CUB or rocPRIM;
/// <gpurt/reduce.hpp> alone does not.
#pragma once

#include <gpurt/gpurt.hpp>
#include <gpurt/morton.hpp>
#include <gpurt/ordered.hpp>
#include <gpurt/reduce.hpp>
#include <gpurt/scan.hpp>
#include <gpurt/select.hpp>
#include <gpurt/sort.hpp>
