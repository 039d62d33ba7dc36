#include "base/error.hpp"

namespace gpurt::core {
namespace {

struct ErrorText {
  const char* description;
  const char* hint;
};

ErrorText textOf(gpurt_error code) noexcept {
  switch (code) {
    case GPURT_SUCCESS:
      return {"no error", "Nothing needs doing."};
    case GPURT_ERROR_INVALID_VALUE:
      return {"invalid value", "Correct the argument or setting that the error's detail names."};
    case GPURT_ERROR_OUT_OF_MEMORY:
      return {"out of memory",
              "Free memory that is no longer needed, or work on smaller parts. A size near "
              "2^64 is usually a negative number or an overflow."};
    case GPURT_ERROR_NOT_SUPPORTED:
      return {"not supported by this device", "Use another kind of memory, or a newer driver."};
    case GPURT_ERROR_BACKEND_NOT_BUILT:
      return {"libgpurt was built without this back end",
              "Rebuild libgpurt with -Dcuda=enabled or -Dhip=enabled, or set GPURT_BACKEND=host."};
    case GPURT_ERROR_NO_DRIVER:
      return {"no GPU driver", "Install the NVIDIA driver or AMD's HIP runtime, or set GPURT_BACKEND=host."};
    case GPURT_ERROR_DRIVER_MISMATCH:
      return {"the GPU driver's version does not fit",
              "Update the driver, rebuild libgpurt against the toolkit that matches it, or set "
              "GPURT_BACKEND=host."};
    case GPURT_ERROR_NO_DEVICE:
      return {"no GPU is visible",
              "Check CUDA_VISIBLE_DEVICES or HIP_VISIBLE_DEVICES and your access to the "
              "device files, or set GPURT_BACKEND=host."};
    case GPURT_ERROR_WRONG_COMPILER:
      return {"the loop was not compiled for the running back end",
              "Compile the file that holds the loop with nvcc for CUDA or hipcc for HIP, or set "
              "GPURT_BACKEND=host."};
    case GPURT_ERROR_NO_CODE_FOR_DEVICE:
      return {"the program has no code for this GPU",
              "Recompile for this GPU's architecture, which gpurt-info prints: -arch=sm_XX with nvcc, "
              "--offload-arch=gfxXXX with hipcc, --for with gpurt-c++ and gpurt-kernels."};
    case GPURT_ERROR_PTX_TOO_NEW:
      return {"the program's PTX is newer than the driver",
              "Update the driver, or recompile with -arch=sm_XX for this GPU so that no PTX is needed."};
    case GPURT_ERROR_LAUNCH_FAILED:
      return {"the kernel could not be started", "Try a smaller BlockSize, or fewer large local arrays."};
    case GPURT_ERROR_CONTEXT_LOST:
      return {"a kernel faulted, and the GPU context is lost",
              "Restart the process. To find the fault, run with GPURT_CHECKED=1 or under compute-sanitizer."};
    case GPURT_ERROR_FORKED:
      return {"the GPU cannot be used after fork",
              "Fork before the first gpurt call, or start the child with exec (Python: the spawn method)."};
    case GPURT_ERROR_SHUTTING_DOWN:
      return {"the GPU runtime has shut down",
              "Finish GPU work before main returns. Freeing is always safe."};
    case GPURT_ERROR_CONTEXT_DESTROYED:
      return {
          "the GPU context was destroyed",
          "Before a device reset, free gpurt's memory, streams and events and call gpurt_mem_cache_trim."};
    case GPURT_ERROR_SYSTEM:
      return {"the vendor's runtime or the system failed", "The error's detail holds its own code and text."};
    case GPURT_ERROR_NO_COMPILER:
      return {"no compiler for run-time kernels",
              "Install NVRTC (cuda-nvrtc) for CUDA, hipRTC for HIP, or g++ for the CPU."};
    case GPURT_ERROR_COMPILE_FAILED:
      return {"the kernel does not compile",
              "Correct the source at the lines that the error's detail names."};
    default:
      return {"unknown error code", "Pass only codes that gpurt returned, not the vendor's."};
  }
}

}  // namespace

const char* errorDescription(gpurt_error code) noexcept { return textOf(code).description; }
const char* errorHint(gpurt_error code) noexcept { return textOf(code).hint; }

}  // namespace gpurt::core
