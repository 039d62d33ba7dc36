// The end of a process in which checked mode has found a mistake.
#pragma once

#include <string>

namespace gpurt::core {

[[noreturn]] void stopWith(const std::string& finding);

}  // namespace gpurt::core
