// A field as a PNG file.
#pragma once

#include <gpurt/view.hpp>
#include <string>

namespace example {

// Throws if `path` cannot be written, so that a long run does not fail at its end. An earlier picture stays.
void checkWritable(const std::string& path);

// Draws a pixel for each cell of a field in host memory, from dark blue for its least value to pale yellow.
void writePicture(const std::string& path, const gpurt::View<const double, 2>& field);

}  // namespace example
