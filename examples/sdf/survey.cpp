// What lies beside a triangle changes only where another one meets it. So it is enough to ask the query about
// both sides of each triangle at its centre, and next to each such cut.
#include "survey.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "findings.hpp"

namespace sdf {
namespace {

// In the tree's units.
constexpr double ProbeHeight = 4e-6;  // well clear of a float's rounding
constexpr double ProbeStep = 1e-4;    // from a cut or an edge
constexpr double UsualCell = 0.02;    // a smaller flaw hardly shows in the field

// The winding numbers on the two sides of a point of the surface.
struct Sides {
  int front, back;

  bool isBuried() const { return front != 0 && back != 0; }
  bool isSheet() const { return front == 0 && back == 0; }
  // 1 if the face looks outwards, -1 if it looks inwards, and otherwise 0.
  int facing() const { return (front == 0 ? 1 : 0) - (back == 0 ? 1 : 0); }
};

struct Facet {
  std::array<Vec3d, 3> corners;
  Vec3d normal;

  explicit Facet(const Triangle& t)
      : corners{widen(t.a), widen(t.b), widen(t.c)},
        normal(cross(corners[1] - corners[0], corners[2] - corners[0])) {
    if (length(normal) > 0) normal = normalized(normal);
  }
  Vec3d centre() const { return (corners[0] + corners[1] + corners[2]) * (1.0 / 3); }
  bool isNarrowerThan(double limit) const { return width(corners[0], corners[1], corners[2]) < limit; }
};

Sides sidesAt(const SignedDistance& query, const Facet& facet, Vec3d point) {
  std::uint32_t stack[SignedDistance::MaxDepth];
  return {query.winding(narrow(point + facet.normal * ProbeHeight), stack),
          query.winding(narrow(point - facet.normal * ProbeHeight), stack)};
}

using Segment = std::array<Vec3d, 2>;

std::optional<Segment> meetPlane(const Facet& facet, const Triangle& other) {
  const std::array<Vec3d, 3> corners{widen(other.a), widen(other.b), widen(other.c)};
  std::array<double, 3> heights{};
  for (std::size_t i = 0; i < 3; ++i) {
    const double height = dot(corners[i] - facet.corners[0], facet.normal);
    heights[i] = std::abs(height) < ProbeHeight ? 0 : height;
  }
  std::array<Vec3d, 3> points{};
  std::size_t count = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::size_t next = (i + 1) % 3;
    if (heights[i] == 0) points[count++] = corners[i];
    if (heights[i] * heights[next] < 0) {
      points[count++] =
          corners[i] + (corners[next] - corners[i]) * (heights[i] / (heights[i] - heights[next]));
    }
  }
  if (count != 2 || length(points[1] - points[0]) == 0) return std::nullopt;
  return Segment{points[0], points[1]};
}

// A point on each side of the line along which `other` meets the facet, unless that is at the facet's edges.
std::optional<Segment> acrossCut(const Facet& facet, const Triangle& other) {
  const std::optional<Segment> line = meetPlane(facet, other);
  if (!line) return std::nullopt;
  const auto [from, to] = *line;
  double first = 0, last = 1;
  for (std::size_t i = 0; i < 3; ++i) {
    const Vec3d inwards = normalized(cross(facet.normal, facet.corners[(i + 1) % 3] - facet.corners[i]));
    const double start = dot(from - facet.corners[i], inwards) - 2 * ProbeStep;
    const double end = dot(to - facet.corners[i], inwards) - 2 * ProbeStep;
    if (start < 0 && end < 0) return std::nullopt;
    if (start < 0) first = std::max(first, start / (start - end));
    if (end < 0) last = std::min(last, start / (start - end));
  }
  if (first >= last) return std::nullopt;
  const Vec3d middle = from + (to - from) * ((first + last) / 2);
  const Vec3d step = normalized(cross(facet.normal, to - from)) * ProbeStep;
  return Segment{middle - step, middle + step};
}

template <class Visit>
void forEachNear(const SignedDistance& query, const Node& node, Vec3 low, Vec3 high, const Visit& visit) {
  if (node.low.x > high.x || node.low.y > high.y || node.low.z > high.z) return;
  if (node.high.x < low.x || node.high.y < low.y || node.high.z < low.z) return;
  if (node.triangles == 0) {
    forEachNear(query, query.nodes[node.first], low, high, visit);
    forEachNear(query, query.nodes[node.first + 1], low, high, visit);
  }
  for (std::uint32_t i = 0; i < node.triangles; ++i) visit(query.triangles[node.first + i]);
}

// For each face, a number that it shares with the faces that it is joined to.
std::vector<std::uint32_t> partOfEachFace(const Mesh& mesh) {
  std::vector<std::uint32_t> parent(mesh.vertices.size());
  std::iota(parent.begin(), parent.end(), 0U);
  const auto root = [&](std::uint32_t vertex) {
    while (parent[vertex] != vertex) vertex = parent[vertex] = parent[parent[vertex]];
    return vertex;
  };
  for (const Corners& face : mesh.faces) {
    for (const std::uint32_t corner : face) parent[root(corner)] = root(face[0]);
  }
  std::vector<std::uint32_t> parts;
  parts.reserve(mesh.faces.size());
  for (const Corners& face : mesh.faces) parts.push_back(root(face[0]));
  return parts;
}

Vec3d areaNormal(const Mesh& mesh, const Corners& face) {
  const auto& at = mesh.vertices;
  return cross(at[face[1]] - at[face[0]], at[face[2]] - at[face[0]]);
}

// Whether the surface folds back on itself at some edge, as a sheet does where it ends.
bool hasRim(const Mesh& mesh, const std::vector<std::size_t>& faces) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<Vec3d>> normalsAt;
  for (const std::size_t face : faces) {
    const Corners& corners = mesh.faces[face];
    for (std::size_t i = 0; i < 3; ++i)
      normalsAt[std::minmax(corners[i], corners[(i + 1) % 3])].push_back(areaNormal(mesh, corners));
  }
  return std::any_of(normalsAt.begin(), normalsAt.end(), [](const auto& edge) {
    return edge.second.size() == 2 && dot(edge.second[0], edge.second[1]) < 0;
  });
}

std::size_t lineOf(const Mesh& mesh, std::size_t face) { return mesh.lines.empty() ? 0 : mesh.lines[face]; }

// A part that is all sheet and ends nowhere was meant to enclose something.
void refuseTwoSidedShells(const Mesh& mesh, const std::vector<bool>& isSheet) {
  const std::vector<std::uint32_t> partOf = partOfEachFace(mesh);
  std::map<std::uint32_t, std::vector<std::size_t>> parts;
  for (std::size_t face = 0; face < partOf.size(); ++face) parts[partOf[face]].push_back(face);
  for (const auto& [part, faces] : parts) {
    if (!std::all_of(faces.begin(), faces.end(), [&](std::size_t face) { return isSheet[face]; })) continue;
    if (hasRim(mesh, faces)) continue;
    refuse(lineOf(mesh, faces[0]),
           "the face and all that are joined to it are given twice, back to back, so they enclose "
           "nothing. Export the mesh with one-sided faces.");
  }
}

}  // namespace

Survey surveySurface(const Mesh& mesh, const Bvh& bvh) {
  const SignedDistance query = bvh.queryIn(bvh.pool);
  const Vec3 margin = narrow({ProbeHeight, ProbeHeight, ProbeHeight});
  Findings buried, sheets, inverted;
  std::vector<bool> isSheet(mesh.faces.size());
  bool anySheet = false;
  double volume = 0;
  for (std::size_t i = 0; i < query.triangles.size(); ++i) {
    const Triangle& t = query.triangles[i];
    const Facet facet(t);
    const std::uint32_t face = bvh.meshFaces[i];
    const Sides centre = sidesAt(query, facet, facet.centre());
    isSheet[face] = centre.isSheet();
    if (centre.facing() != 0) {
      const int copies = std::abs(centre.front - centre.back);
      const Vec3d corner = mesh.vertices[mesh.faces[face][0]] - bvh.meshCentre;
      volume += dot(corner, areaNormal(mesh, mesh.faces[face])) * centre.facing() / (6 * copies);
    }
    if (facet.isNarrowerThan(2 * ProbeStep)) continue;

    const auto note = [&](Sides sides) {
      if (sides.isBuried()) buried.add(lineOf(mesh, face));
      if (sides.isSheet()) sheets.add(lineOf(mesh, face));
      if (sides.isSheet() && mesh.crossed.has(lineOf(mesh, face)) && !facet.isNarrowerThan(UsualCell)) {
        refuse(lineOf(mesh, face),
               "the face crosses itself. List its corners in their order around it, and those of a hole in "
               "the other direction, or split it where its edges cross.");
      }
      return sides.facing();
    };
    note(centre);
    anySheet |= centre.isSheet();
    forEachNear(query, query.nodes[0], lowerCorner(t.a, lowerCorner(t.b, t.c)) - margin,
                upperCorner(t.a, upperCorner(t.b, t.c)) + margin, [&](const Triangle& other) {
                  const std::optional<Segment> probes = acrossCut(facet, other);
                  if (!probes) return;
                  const int before = note(sidesAt(query, facet, probes->front()));
                  const int after = note(sidesAt(query, facet, probes->back()));
                  if (before * after < 0) inverted.add(lineOf(mesh, face));
                });
  }
  if (anySheet) refuseTwoSidedShells(mesh, isSheet);

  Survey survey;
  buried.report(
      "has the inside on both sides, as where parts overlap or touch. Distances inside are measured to it "
      "too, so they may be too small. Unite the parts in a mesh editor, or if this is a cavity, reverse its "
      "faces.",
      survey.warnings);
  inverted.report(
      "crosses a part that is inside out, so their overlap counts as outside. Reorient the faces and unite "
      "the parts in a mesh editor.",
      survey.warnings);
  sheets.report(
      "lies back to back with another, and they enclose nothing, or too little to tell. Distances are "
      "measured to them as to a "
      "thin sheet. Delete both, or one if they should bound a solid.",
      survey.warnings);
  if (survey.warnings.empty()) survey.volume = volume;
  return survey;
}

}  // namespace sdf
