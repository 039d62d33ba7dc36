// Whether faces form a closed surface, and if not, why.
#include <algorithm>
#include <map>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "findings.hpp"
#include "polygons.hpp"

namespace sdf {
namespace {

using Edge = std::pair<std::uint32_t, std::uint32_t>;

struct EdgeUse {
  int balance = 0;  // on a closed surface, an edge is walked as often in one direction as in the other
  std::size_t firstLine = 0;
  std::size_t lastLine = 0;
};

using Edges = std::map<Edge, EdgeUse>;

std::string number(std::uint32_t vertex) { return std::to_string(vertex + 1); }

std::string between(Edge edge) {
  return "between vertices " + number(edge.first) + " and " + number(edge.second);
}

Edge edgeAfter(const Ring& ring, std::size_t corner) {
  return std::minmax(ring[corner], ring[(corner + 1) % ring.size()]);
}

Edges unbalancedEdges(const Polygons& polygons) {
  Edges edges;
  for (const auto& [corners, line] : polygons.faces) {
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const Edge edge = edgeAfter(corners, i);
      EdgeUse& use = edges[edge];
      use.balance += corners[i] == edge.first ? 1 : -1;
      if (use.firstLine == 0) use.firstLine = line;
      use.lastLine = line;
      if (use.balance == 0) edges.erase(edge);
    }
  }
  return edges;
}

void refuseRepeatedFace(const Polygons& polygons, const Edges& unbalanced) {
  std::map<Ring, std::size_t> firstLine;
  for (const auto& [corners, line] : polygons.faces) {
    bool atFault = false;
    for (std::size_t i = 0; i < corners.size(); ++i) atFault |= unbalanced.count(edgeAfter(corners, i)) != 0;
    if (!atFault) continue;
    Ring sorted = corners;
    std::sort(sorted.begin(), sorted.end());
    const auto [earlier, isNew] = firstLine.try_emplace(sorted, line);
    if (!isNew)
      refuse(line,
             "the face repeats the one on line " + std::to_string(earlier->second) + ". Delete one of them.");
  }
}

// A hole without width looks closed in a viewer, so it is named for what it is.
void refuseSeam(const Polygons& polygons, const Edges& open, double allowance) {
  const auto& at = polygons.vertices;
  const auto refuseIfOnEdge = [&](std::uint32_t vertex, const Edges::value_type& entry) {
    const auto& [edge, use] = entry;
    const Vec3d along = at[edge.second] - at[edge.first];
    if (vertex == edge.first || vertex == edge.second || length(along) < 100 * allowance) return;
    for (const std::uint32_t end : {edge.first, edge.second}) {
      if (length(at[vertex] - at[end]) > allowance) continue;
      refuse(use.firstLine, "the mesh is open beside this face, as vertices " + number(end) + " and " +
                                number(vertex) +
                                " are close but not equal. Merge vertices by distance in a mesh editor.");
    }
    const Vec3d offset = at[vertex] - at[edge.first];
    const double fraction = dot(offset, along) / dot(along, along);
    if (fraction > 0 && fraction < 1 && length(offset - along * fraction) <= allowance) {
      refuse(use.firstLine, "the mesh is open, as vertex " + number(vertex) + " lies on this face's edge " +
                                between(edge) + " and is not one of its corners. Add it to the face.");
    }
  };
  const auto& first = *open.begin();
  for (const auto& other : open) {
    for (const std::uint32_t end : {other.first.first, other.first.second}) refuseIfOnEdge(end, first);
    for (const std::uint32_t end : {first.first.first, first.first.second}) refuseIfOnEdge(end, other);
  }
}

}  // namespace

void weld(Polygons& polygons) {
  std::map<std::tuple<double, double, double>, std::uint32_t> firstAt;
  auto& faces = polygons.faces;
  for (Polygon& face : faces) {
    Ring& ring = face.corners;
    for (std::uint32_t& corner : ring) {
      const Vec3d v = polygons.vertices[corner];
      corner = firstAt.try_emplace({v.x, v.y, v.z}, corner).first->second;
    }
    ring.erase(std::unique(ring.begin(), ring.end()), ring.end());
    if (ring.front() == ring.back()) ring.pop_back();
  }
  const auto collapsed = [](const Polygon& face) { return face.corners.size() < 3; };
  faces.erase(std::remove_if(faces.begin(), faces.end(), collapsed), faces.end());
  if (faces.empty())
    throw std::runtime_error("the mesh is empty: it has no face with three distinct corners");
}

double roundingAllowance(const Polygons& polygons) {
  Vec3d low = polygons.vertices[polygons.faces[0].corners[0]];
  Vec3d high = low;
  for (const Polygon& face : polygons.faces) {
    for (const std::uint32_t corner : face.corners) {
      low = lowerCorner(low, polygons.vertices[corner]);
      high = upperCorner(high, polygons.vertices[corner]);
    }
  }
  const double size = std::max({high.x - low.x, high.y - low.y, high.z - low.z});
  if (size < 1e-35 || size > 1e38) {
    throw std::runtime_error(
        "the mesh's size is outside 1e-35 to 1e38, so floats cannot hold its distances. Scale it.");
  }
  return 1e-4 * size;
}

void checkClosed(const Polygons& polygons, double allowance) {
  const Edges unbalanced = unbalancedEdges(polygons);
  if (unbalanced.empty()) return;
  refuseRepeatedFace(polygons, unbalanced);

  Edges open;
  for (const auto& entry : unbalanced) {
    if (entry.second.balance % 2 != 0) open.insert(entry);
  }
  if (open.empty()) {
    const auto& [edge, use] = *unbalanced.begin();
    throw std::runtime_error("the faces disagree about which side is outside, along " +
                             std::to_string(unbalanced.size()) + " edges, such as the one " + between(edge) +
                             " of the faces on lines " + std::to_string(use.firstLine) + " and " +
                             std::to_string(use.lastLine) + ". Reorient them in a mesh editor.");
  }
  refuseSeam(polygons, open, allowance);
  const auto& [edge, use] = *open.begin();
  throw std::runtime_error(
      "the mesh is open, so it has no inside: " + std::to_string(open.size()) + " edges, such as the one " +
      between(edge) + " of the face on line " + std::to_string(use.firstLine) +
      ", border a hole or a stray face. Fill the hole or delete the face in a mesh editor.");
}

}  // namespace sdf
