// Run-time kernels read the headers of this folder too, so these include nothing from the standard library.
#pragma once

#include <gpurt/config.hpp>

namespace gpurt::detail {

template <class To, class From>
GPURT_HOST_DEVICE To sameBits(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "gpurt needs a 64-bit platform");
  To to;
  GPURT_DETAIL_COPY_BYTES(&to, &from, sizeof to);
  return to;
}

}  // namespace gpurt::detail
