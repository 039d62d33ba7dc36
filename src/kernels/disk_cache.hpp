// Compiled kernels on disk. Any trouble with an entry or with the folder is a miss, never a failure.
//
// An entry is the format's name and version, the whole key, a checksum and the code. Entries appear by
// renaming, so readers never see half of one, and no lock is needed.
#pragma once

#include <optional>
#include <string>

namespace gpurt::core {

std::optional<std::string> loadCached(const std::string& key);
void storeCached(const std::string& key, const std::string& image) noexcept;

}  // namespace gpurt::core
