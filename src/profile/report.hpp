// The profile, as it is printed.
#pragma once

namespace gpurt::core {

// To stderr. `backend` is null if none has started. Needs Mutex::Profile.
void printReport(const char* backend);

}  // namespace gpurt::core
