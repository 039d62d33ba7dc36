// The compilers for run-time kernels. Each is looked for at first use, and its absence is an error.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace gpurt::core {

struct Compiler {
  // Tells this installation and target from any other. Finding it does not load or start the compiler.
  std::string identity;
  // Gives loadable code, or throws with the compiler's messages.
  std::function<std::string(const std::string& text, const std::vector<std::string>& options)> compile;
};

Compiler hostCompiler();
Compiler nvidiaCompiler(const std::string& architecture);
Compiler amdCompiler(const std::string& architecture);

// What a kernel may include on every back end. The prelude already provides their contents.
constexpr const char* StandardHeaders[] = {"float.h", "math.h", "stddef.h", "stdint.h", "stdbool.h"};

}  // namespace gpurt::core
