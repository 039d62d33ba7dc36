// A number that a kernel writes to mapped memory. The host sees it there sooner than a synchronization ends.
#pragma once

#include <cmath>
#include <limits>

#include "peer_stream.hpp"

namespace bench {

template <class T>
class PolledValue {
 public:
  PolledValue() { markAbsent(); }

  T* address() { return cell_.data(); }

  // Each write must be taken before the next is queued.
  T take(const PeerStream& stream) {
    // After a fault no value would come.
    for (unsigned polls = 1; isAbsent(); ++polls) {
      if (polls % PollsBetweenQueries != 0 || cudaStreamQuery(stream.native()) == cudaErrorNotReady) continue;
      stream.synchronize();
      break;
    }
    const T value = read();
    markAbsent();
    return value;
  }

 private:
  static constexpr unsigned PollsBetweenQueries = 1U << 22;

  T read() const { return *static_cast<const volatile T*>(cell_.data()); }
  bool isAbsent() const { return std::isnan(read()); }
  void markAbsent() { *cell_.data() = std::numeric_limits<T>::quiet_NaN(); }

  gpurt::Buffer<T> cell_{1, gpurt::mappedMemoryResource()};
};

}  // namespace bench
