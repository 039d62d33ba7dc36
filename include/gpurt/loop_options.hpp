/// \file
/// What every loop can be told.
#pragma once

#include <cstddef>
#include <gpurt/stream.hpp>

namespace gpurt {

/// The threads per block, unless a loop's first template argument says otherwise.
constexpr unsigned DefaultBlockSize = 128;
/// The threads that must fit on a multiprocessor, which bounds each one's registers under CUDA.
constexpr unsigned DefaultMinResidentThreads = 384;
/// In place of a `BlockSize`, compiles several settings and keeps the one that proves fastest on the call
/// site's first calls, for each device and size. tuningReport() tells which.
constexpr unsigned Tuned = 1U << 31;

/// A loop's last argument: nothing, a stream, a label, or `{stream, label}`. With a stream the loop is
/// queued, and its data must last until it has run. The label names the loop in a profiler and in reports.
struct LoopOptions {
  /// Waits for the loop.
  LoopOptions(const char* name = nullptr, detail::Caller from = {}) noexcept : label(name), caller(from) {}
  /// Waits for the loop.
  LoopOptions(std::nullptr_t /*queue*/, const char* name = nullptr, detail::Caller from = {}) noexcept
      : label(name), caller(from) {}
  /// Queues the loop, unless `queue` is null.
  LoopOptions(gpurt_stream* queue, const char* name = nullptr, detail::Caller from = {}) noexcept
      : stream(queue), label(name), caller(from) {}
  /// Queues the loop.
  LoopOptions(const Stream& queue, const char* name = nullptr, detail::Caller from = {}) noexcept
      : stream(queue), label(name), caller(from) {}

  gpurt_stream* stream = nullptr;  ///< Where the loop is queued.
  const char* label;               ///< Its name, or null for its file and line.
  /// \cond
  detail::Caller caller;
  /// \endcond
};

}  // namespace gpurt
