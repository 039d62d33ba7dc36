// A face's outline in its own plane, and the triangles that GEOS cuts it into.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace sdf {

using Point2 = std::array<double, 2>;
// Three points of an outline, by their place in it, which turn the way that it does.
using Piece = std::array<std::size_t, 3>;

// Constrained Delaunay triangulations. Both give nothing, or pieces that do not fit, for an outline that
// crosses itself.

// Serves every outline around one region, with bridges to its holes if it has any.
std::vector<Piece> cutAsDrawn(const std::vector<Point2>& outline);
// Serves an outline with spikes or several lobes, by first rebuilding the regions that it encloses.
std::vector<Piece> cutRegions(const std::vector<Point2>& outline);

}  // namespace sdf
