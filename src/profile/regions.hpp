// Each thread's stack of named regions.
#pragma once

namespace gpurt::core {

void beginRegion(const char* name);
void endRegion();

}  // namespace gpurt::core
