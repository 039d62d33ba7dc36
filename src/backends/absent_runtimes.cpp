// Stands in for the back ends whose toolkit the build did not find.
#include "backends/backend.hpp"

namespace gpurt::core {

#ifndef GPURT_WITH_CUDA
Backend& cudaBackend() {
  fail(GPURT_ERROR_BACKEND_NOT_BUILT, "the cuda back end is not built into libgpurt");
}
#endif

#ifndef GPURT_WITH_HIP
Backend& hipBackend() { fail(GPURT_ERROR_BACKEND_NOT_BUILT, "the hip back end is not built into libgpurt"); }
#endif

}  // namespace gpurt::core
