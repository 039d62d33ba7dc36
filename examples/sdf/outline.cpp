#include "outline.hpp"

#include <geos_c.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

namespace sdf {
namespace {

GEOSContextHandle_t geos() {
  thread_local const std::unique_ptr<GEOSContextHandle_HS, void (*)(GEOSContextHandle_t)> context(
      GEOS_init_r(), GEOS_finish_r);
  return context.get();
}

struct Destroy {
  void operator()(GEOSGeometry* geometry) const { GEOSGeom_destroy_r(geos(), geometry); }
};

// Null where GEOS has given up.
using Geometry = std::unique_ptr<GEOSGeometry, Destroy>;

Geometry polygonOf(const std::vector<Point2>& outline) {
  const auto count = static_cast<unsigned>(outline.size());
  GEOSCoordSequence* closed = GEOSCoordSeq_create_r(geos(), count + 1, 2);
  for (unsigned i = 0; i <= count; ++i)
    GEOSCoordSeq_setXY_r(geos(), closed, i, outline[i % count][0], outline[i % count][1]);
  return Geometry(GEOSGeom_createPolygon_r(geos(), GEOSGeom_createLinearRing_r(geos(), closed), nullptr, 0));
}

bool turnsLeft(const std::vector<Point2>& ring) {
  double area = 0;
  for (std::size_t i = 2; i < ring.size(); ++i) {
    area += (ring[i - 1][0] - ring[0][0]) * (ring[i][1] - ring[0][1]) -
            (ring[i - 1][1] - ring[0][1]) * (ring[i][0] - ring[0][0]);
  }
  return area > 0;
}

std::size_t nearestPlace(const std::vector<Point2>& outline, Point2 point) {
  const auto distance = [&](Point2 other) { return std::hypot(other[0] - point[0], other[1] - point[1]); };
  const auto nearer = [&](Point2 a, Point2 b) { return distance(a) < distance(b); };
  return static_cast<std::size_t>(std::min_element(outline.begin(), outline.end(), nearer) - outline.begin());
}

std::vector<Piece> cut(const Geometry& region, const std::vector<Point2>& outline) {
  const Geometry triangles(region ? GEOSConstrainedDelaunayTriangulation_r(geos(), region.get()) : nullptr);
  if (!triangles) return {};
  std::map<Point2, std::size_t> places;
  for (std::size_t i = 0; i < outline.size(); ++i) places.try_emplace(outline[i], i);
  const bool left = turnsLeft(outline);

  std::vector<Piece> pieces;
  for (int i = 0; i < GEOSGetNumGeometries_r(geos(), triangles.get()); ++i) {
    const GEOSGeometry* ring = GEOSGetExteriorRing_r(geos(), GEOSGetGeometryN_r(geos(), triangles.get(), i));
    Piece piece{};
    for (unsigned corner = 0; corner < 3; ++corner) {
      Point2 point{};
      GEOSCoordSeq_getXY_r(geos(), GEOSGeom_getCoordSeq_r(geos(), ring), corner, &point[0], &point[1]);
      // GEOS adds points where rounding has pushed a corner across an edge.
      const auto known = places.find(point);
      piece[corner] = known != places.end() ? known->second : nearestPlace(outline, point);
    }
    if (turnsLeft({outline[piece[0]], outline[piece[1]], outline[piece[2]]}) != left)
      std::swap(piece[1], piece[2]);
    pieces.push_back(piece);
  }
  return pieces;
}

}  // namespace

std::vector<Piece> cutAsDrawn(const std::vector<Point2>& outline) { return cut(polygonOf(outline), outline); }

std::vector<Piece> cutRegions(const std::vector<Point2>& outline) {
  return cut(Geometry(GEOSBuffer_r(geos(), polygonOf(outline).get(), 0, 1)), outline);
}

}  // namespace sdf
