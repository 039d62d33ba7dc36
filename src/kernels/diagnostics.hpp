// Picks from a compiler's messages what a kernel's author needs to read.
#pragma once

#include <string>

#include "kernels/compiler.hpp"
#include "kernels/request.hpp"

namespace gpurt::core {

// Explains why the source compiles neither in the dialect nor outside it. The first error comes first.
std::string explainFailure(const Request& request, const std::string& dialectLog,
                           const std::string& nativeLog);
// One line.
std::string firstError(const std::string& log);
// What a GPU's compiler would refuse or get wrong in a source that compiled for the host, or "".
std::string hostOnlyConstruct(const Request& request, const Output& output);

}  // namespace gpurt::core
