// NVRTC and hipRTC, whose interfaces differ only in their names.
#include <unistd.h>

#include <filesystem>

#include "base/environment.hpp"
#include "base/files.hpp"
#include "base/rocm.hpp"
#include "base/shared_library.hpp"
#include "kernels/compiler.hpp"
#include "kernels/tokens.hpp"

namespace gpurt::core {
namespace {

#ifdef GPURT_CUDA_MAJOR
constexpr int CudaMajors[] = {GPURT_CUDA_MAJOR};
#else
constexpr int CudaMajors[] = {13, 12};
#endif
#ifdef GPURT_HIP_MAJOR
constexpr int HipMajor = GPURT_HIP_MAJOR;
#else
constexpr int HipMajor = 6;
#endif

// By looking at files where possible, because loading a compiler takes longer than all the rest of a cache
// hit.
std::string findLibrary(const std::string& name, const char* rootVariable, const char* usualRoot) {
  std::vector<std::string> folders = split(environmentText("LD_LIBRARY_PATH"), ":");
  for (const std::string& root : {environmentText(rootVariable), std::string(usualRoot)}) {
    if (!root.empty()) folders.insert(folders.end(), {root + "/lib64", root + "/lib"});
  }
  folders.insert(folders.end(), {"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64"});
  if (const SharedLibrary loaded = SharedLibrary::ifLoaded(name)) return loaded.path();
  if (std::string path = findIn(folders, name, R_OK); !path.empty()) return path;
  const SharedLibrary library = SharedLibrary::openLazily(name);
  if (library.isBroken()) {
    fail(GPURT_ERROR_NO_COMPILER, "%s does not load: %s", name.c_str(), library.whyNotOpen().c_str());
  }
  return library.path();
}

class Rtc {
 public:
  Rtc(const std::string& path, const std::string& prefix, const std::string& code)
      : name_(prefix), library_(openWithNeeds(path)) {
    if (!library_) fail(GPURT_ERROR_NO_COMPILER, "cannot load %s", library_.whyNotOpen().c_str());
    const auto bind = [&](auto& function, const std::string& symbol) {
      library_.bind(function, symbol.c_str(), GPURT_ERROR_NO_COMPILER);
    };
    bind(create_, prefix + "CreateProgram");
    bind(destroy_, prefix + "DestroyProgram");
    bind(compile_, prefix + "CompileProgram");
    bind(log_.size, prefix + "GetProgramLogSize");
    bind(log_.read, prefix + "GetProgramLog");
    bind(code_.size, prefix + "Get" + code + "Size");
    bind(code_.read, prefix + "Get" + code);
  }
  ~Rtc() {
    if (program_ != nullptr) destroy_(&program_);
  }
  Rtc(const Rtc&) = delete;
  Rtc& operator=(const Rtc&) = delete;

  const SharedLibrary& library() const noexcept { return library_; }

  Output compile(const Unit& unit, std::vector<const char*> flags) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const Header& header : unit.headers) {
      names.push_back(header.name.c_str());
      texts.push_back(header.text.c_str());
    }
    int status = create_(&program_, unit.wholeText().c_str(), "kernel", static_cast<int>(names.size()),
                         texts.data(), names.data());
    for (const std::string& flag : unit.flags) flags.push_back(flag.c_str());
    if (status == 0) status = compile_(program_, static_cast<int>(flags.size()), flags.data());
    const std::string log = read(log_);
    return {status == 0 ? read(code_) : "",
            log.substr(0, log.find('\0')) + format("%s ended with status %d\n", name_.c_str(), status)};
  }

 private:
  struct Getters {
    int (*size)(void*, std::size_t*) = nullptr;
    int (*read)(void*, char*) = nullptr;
  };

  std::string read(const Getters& output) const {
    std::size_t size = 0;
    if (program_ == nullptr || output.size(program_, &size) != 0 || size == 0) return "";
    std::string bytes(size, '\0');
    return output.read(program_, bytes.data()) == 0 ? bytes : "";
  }

  std::string name_;
  SharedLibrary library_;
  int (*create_)(void**, const char*, const char*, int, const char* const*, const char* const*) = nullptr;
  int (*destroy_)(void**) = nullptr;
  int (*compile_)(void*, int, const char* const*) = nullptr;
  Getters log_;
  Getters code_;
  void* program_ = nullptr;
};

// NVRTC opens this by its bare name, which fails if its folder is not one that the loader searches.
void preloadBuiltins(const Rtc& nvrtc, const std::string& path) {
  int (*version)(int*, int*) = nullptr;
  int major = 0;
  int minor = 0;
  nvrtc.library().bind(version, "nvrtcVersion", GPURT_ERROR_NO_COMPILER);
  version(&major, &minor);
  SharedLibrary::open(
      std::filesystem::path(path).replace_filename(format("libnvrtc-builtins.so.%d.%d", major, minor)));
}

// hipRTC kills the process if its code object manager is missing.
SharedLibrary openManagerOf(const Rtc& hiprtc) {
  const std::string path = hiprtc.library().path();
  const std::string name = comgrNamedBy(path);
  if (name.empty()) return hiprtc.library();  // the manager is built in
  SharedLibrary manager = openRocmLibraryFor(path, name);
  if (!manager) {
    fail(GPURT_ERROR_NO_COMPILER, "hipRTC needs %s (%s); install ROCm's comgr, or set ROCM_PATH",
         name.c_str(), manager.whyNotOpen().c_str());
  }
  return manager;
}

// hipRTC also kills the process on a target that it does not know, so its manager is asked first.
void requireKnownTo(const SharedLibrary& manager, const std::string& architecture) {
  int (*countTargets)(std::size_t*) = nullptr;
  int (*nameTarget)(std::size_t, const char**) = nullptr;
  manager.bind(countTargets, "amd_comgr_get_isa_count", GPURT_ERROR_NO_COMPILER);
  manager.bind(nameTarget, "amd_comgr_get_isa_name", GPURT_ERROR_NO_COMPILER);
  std::size_t count = 0;
  countTargets(&count);
  for (std::size_t index = 0; index < count; ++index) {
    const char* target = "";
    if (nameTarget(index, &target) == 0 && target == "amdgcn-amd-amdhsa--" + architecture) return;
  }
  fail(GPURT_ERROR_NOT_SUPPORTED, "this hipRTC does not know %s; install a newer ROCm", architecture.c_str());
}

}  // namespace

Compiler nvidiaCompiler(const std::string& architecture) {
  std::string path;
  for (const int major : CudaMajors) {
    if (path.empty()) path = findLibrary(format("libnvrtc.so.%d", major), "CUDA_HOME", "/usr/local/cuda");
  }
  if (path.empty()) {
    fail(GPURT_ERROR_NO_COMPILER,
         "libnvrtc.so.%d was not found; install NVRTC (cuda-nvrtc), or set CUDA_HOME", CudaMajors[0]);
  }
  return {fingerprintOf(path), [=](const Unit& unit) {
            // Machine code where possible, since the driver may be too old for this compiler's PTX.
            Rtc nvrtc(path, "nvrtc", startsWith(architecture, "sm_") ? "CUBIN" : "PTX");
            preloadBuiltins(nvrtc, path);
            return nvrtc.compile(unit, {"-std=c++17", "-default-device", ("-arch=" + architecture).c_str()});
          }};
}

Compiler amdCompiler(const std::string& architecture) {
  std::string path = findLibrary(format("libhiprtc.so.%d", HipMajor), "ROCM_PATH", "/opt/rocm");
  if (path.empty() && HipMajor < 7)
    path = findLibrary(format("libamdhip64.so.%d", HipMajor), "ROCM_PATH", "/opt/rocm");
  if (path.empty())
    fail(GPURT_ERROR_NO_COMPILER, "hipRTC %d was not found; install it, or set ROCM_PATH", HipMajor);
  return {fingerprintOf(path), [=](const Unit& unit) {
            Rtc hiprtc(path, "hiprtc", "Code");
            requireKnownTo(openManagerOf(hiprtc), architecture);
            return hiprtc.compile(unit, {"-std=c++17", ("--offload-arch=" + architecture).c_str()});
          }};
}

}  // namespace gpurt::core
