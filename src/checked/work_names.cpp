#include "checked/work_names.hpp"

#include <utility>

namespace gpurt::core {
namespace {

thread_local const gpurt_abi_loop* currentLoop = nullptr;

}  // namespace

RunningWork::RunningWork(const gpurt_abi_loop& loop) noexcept : outer_(std::exchange(currentLoop, &loop)) {}

RunningWork::~RunningWork() { currentLoop = outer_; }

const gpurt_abi_loop* runningWork() noexcept { return currentLoop; }

}  // namespace gpurt::core
