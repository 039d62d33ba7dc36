#include "checked/findings.hpp"

#include <cstdlib>

#include "base/error.hpp"
#include "checked/shared_pages.hpp"

namespace gpurt::core {

void stopWith(const std::string& finding) {
  stopWatchingSharedPages();
  warn("%s", finding.c_str());
  std::abort();
}

}  // namespace gpurt::core
