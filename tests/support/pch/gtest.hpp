// Precompiled for the programs of many files. Each file still includes what it uses.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
