// The sources of the algorithms' GPU kernels.
#pragma once

#include <string>
#include <vector>

#include "kernels/compiler.hpp"

namespace gpurt::core {

enum class Algorithm { Scan, Select, Sort, Scatter };

struct Variant {
  Algorithm algorithm;
  std::vector<std::string> macros;  // such as NUMBER=double
};

Unit unitOf(const Variant& variant);
std::vector<std::string> kernelsOf(const Variant& variant);

}  // namespace gpurt::core
