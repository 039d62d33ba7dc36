// The demo's files. Each function throws std::runtime_error if its file cannot be written in full.
#pragma once

#include <filesystem>
#include <vector>

#include "bvh.hpp"
#include "painter.hpp"

namespace sdf {

void writePng(const std::filesystem::path& path, const std::vector<Pixel>& pixels);
// A legacy VTK image, in the mesh's own coordinates and units.
void writeVtk(const std::filesystem::path& path, const Bvh& bvh, const Grid& grid,
              const std::vector<float>& field);

}  // namespace sdf
