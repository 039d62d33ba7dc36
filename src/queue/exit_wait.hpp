// Work that nobody has waited for gets a moment at exit, so that its fault or its printf is not lost.
#pragma once

namespace gpurt::core {

void noteUnfinishedWork() noexcept;
// Call before waiting for every device.
void forgetUnfinishedWork() noexcept;

}  // namespace gpurt::core
