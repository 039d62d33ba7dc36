#include "base/rocm.hpp"

#include <unistd.h>

#include <filesystem>
#include <vector>

#include "base/environment.hpp"
#include "base/files.hpp"

namespace gpurt::core {
namespace {

std::vector<std::string> rocmFolders() {
  std::vector<std::string> folders;
  for (const std::string& root : {environmentText("ROCM_PATH"), std::string("/opt/rocm")}) {
    if (!root.empty()) folders.insert(folders.end(), {root + "/lib", root + "/lib64"});
  }
  return folders;
}

}  // namespace

std::string comgrNamedBy(const std::string& path) {
  const std::string stem = "libamd_comgr.so.";
  const std::string bytes = contentsOf(path);
  const std::size_t start = bytes.find(stem);
  if (start == std::string::npos) return "";
  return bytes.substr(start, bytes.find_first_not_of("0123456789", start + stem.size()) - start);
}

SharedLibrary openRocmLibraryFor(const std::string& user, const std::string& name) {
  if (SharedLibrary loaded = SharedLibrary::ifLoaded(name)) return loaded;
  const std::string beside = findIn({std::filesystem::path(user).parent_path()}, name, R_OK);
  const SharedLibrary usual = SharedLibrary::open(beside.empty() ? name : beside);
  const std::string path = usual ? "" : findIn(rocmFolders(), name, R_OK);
  return path.empty() ? usual : SharedLibrary::open(path);
}

}  // namespace gpurt::core
