// ROCm's libraries, which are often in a folder that the loader does not search.
#pragma once

#include <string>

#include "base/shared_library.hpp"

namespace gpurt::core {

// The library's path under ROCM_PATH or /opt/rocm, or "".
std::string findInRocm(const std::string& name);

// Opens a file, and first those that it needs and the loader cannot find, from beside it or from ROCm.
SharedLibrary openWithNeeds(const std::string& path);

// The soname by which the library at `path` opens ROCm's code object manager, or "" if it holds none. No
// version number tells it: HIP 6.3 uses libamd_comgr.so.2, and 6.4 libamd_comgr.so.3.
std::string comgrNamedBy(const std::string& path);

// Opens the library `name` for the one at `user`, which then finds it by that name. A copy that the process
// has comes first, then the one beside `user`, the loader's, and ROCm's.
SharedLibrary openRocmLibraryFor(const std::string& user, const std::string& name);

}  // namespace gpurt::core
