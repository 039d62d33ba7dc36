// The compilers for run-time kernels. Each is looked for at first use, and its absence is an error.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gpurt::core {

struct Header {
  std::string name;
  std::string text;
};

// What one compilation reads.
struct Unit {
  std::string wholeText() const {
    return std::string(preamble[0]).append(preamble[1]).append(preamble[2]) + text;
  }

  std::array<std::string_view, 3> preamble;  // gpurt's own text, which is long and never changes
  std::size_t preambleHash;
  std::string text;
  std::vector<Header> headers;
  std::vector<std::string> flags;
};

struct Output {
  std::string image;  // loadable code, or "" if the compiler refused
  std::string log;
};

struct Compiler {
  // Tells this installation from any other. Finding it does not load or start the compiler.
  std::string identity;
  std::function<Output(const Unit& unit)> compile;
};

Compiler hostCompiler();
// It makes machine code for a name such as sm_90, and PTX for compute_90.
Compiler nvidiaCompiler(const std::string& architecture);
Compiler amdCompiler(const std::string& architecture);

}  // namespace gpurt::core
