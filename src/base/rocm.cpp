#include "base/rocm.hpp"

#include <unistd.h>

#include <filesystem>
#include <set>
#include <vector>

#include "base/environment.hpp"
#include "base/files.hpp"

namespace gpurt::core {
namespace {

std::string findBeside(const std::string& path, const std::string& name) {
  return findIn({std::filesystem::path(path).parent_path()}, name, R_OK);
}

SharedLibrary openWithNeeds(const std::string& path, std::set<std::string>& tried) {
  for (;;) {
    SharedLibrary library = SharedLibrary::open(path);
    // The loader's message starts with the name that it could not find, or else with a path.
    const std::string missing = library.whyNotOpen().substr(0, library.whyNotOpen().find(':'));
    if (library || missing.find('/') != std::string::npos || !tried.insert(missing).second) return library;
    std::string needed = findBeside(path, missing);
    if (needed.empty()) needed = findInRocm(missing);
    if (needed.empty()) return library;
    if (SharedLibrary dependency = openWithNeeds(needed, tried); !dependency) return dependency;
  }
}

}  // namespace

std::string findInRocm(const std::string& name) {
  std::vector<std::string> folders;
  for (const std::string& root : {environmentText("ROCM_PATH"), std::string("/opt/rocm")}) {
    if (!root.empty()) folders.insert(folders.end(), {root + "/lib", root + "/lib64"});
  }
  return findIn(folders, name, R_OK);
}

SharedLibrary openWithNeeds(const std::string& path) {
  std::set<std::string> tried;
  return openWithNeeds(path, tried);
}

std::string comgrNamedBy(const std::string& path) {
  const std::string stem = "libamd_comgr.so.";
  const std::string bytes = contentsOf(path);
  const std::size_t start = bytes.find(stem);
  if (start == std::string::npos) return "";
  return bytes.substr(start, bytes.find_first_not_of("0123456789", start + stem.size()) - start);
}

SharedLibrary openRocmLibraryFor(const std::string& user, const std::string& name) {
  if (SharedLibrary loaded = SharedLibrary::ifLoaded(name)) return loaded;
  if (const std::string beside = findBeside(user, name); !beside.empty()) return openWithNeeds(beside);
  const SharedLibrary usual = SharedLibrary::open(name);
  const std::string path = usual ? "" : findInRocm(name);
  return path.empty() ? usual : openWithNeeds(path);
}

}  // namespace gpurt::core
