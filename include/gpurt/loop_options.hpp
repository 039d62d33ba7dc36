/// \file
/// The options that every loop accepts.
#pragma once

#include <cstddef>
#include <gpurt/stream.hpp>

namespace gpurt {

/// The default for a loop's first template argument, `BlockSize`: the GPU threads per block.
constexpr unsigned DefaultBlockSize = 128;
/// The default for a loop's second template argument, `MinResidentThreads`: how many threads must fit on a
/// multiprocessor at once. Under CUDA this limits the registers per thread.
constexpr unsigned DefaultMinResidentThreads = 384;
/// Pass this as a loop's `BlockSize` to autotune it. Several launch settings are compiled and timed on the
/// call site's first calls, and the fastest is kept for each device and size. tuningReport() lists the
/// choices.
constexpr unsigned Tuned = 1U << 31;

/// A loop's optional last argument: a stream, a label, or `{stream, label}`. With a stream the loop is
/// asynchronous, and its data must stay valid until it has run. Without one it blocks, except inside a Batch.
/// The label names the loop in profilers and in reports.
struct LoopOptions {
  /// No stream: the loop is synchronous.
  LoopOptions(const char* name = nullptr, detail::Caller from = {}) noexcept : label(name), caller(from) {}
  /// A null stream: the loop is synchronous.
  LoopOptions(std::nullptr_t /*queue*/, const char* name = nullptr, detail::Caller from = {}) noexcept
      : label(name), caller(from) {}
  /// Queues the loop on `queue`. If that is null, the loop is synchronous.
  LoopOptions(gpurt_stream* queue, const char* name = nullptr, detail::Caller from = {}) noexcept
      : stream(queue), label(name), caller(from) {}
  /// Queues the loop on `queue`.
  LoopOptions(const Stream& queue, const char* name = nullptr, detail::Caller from = {}) noexcept
      : stream(queue), label(name), caller(from) {}

  gpurt_stream* stream = nullptr;  ///< The stream on which the loop is queued, or null. Not owned.
  const char* label;               ///< The loop's name, or null to use its file and line.
  /// \cond
  detail::Caller caller;
  /// \endcond
};

}  // namespace gpurt
