// Reads the vertices and faces of a Wavefront OBJ file, and refuses any that it would have to guess at.
#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

#include "findings.hpp"
#include "polygons.hpp"

namespace sdf {
namespace {

std::string readText(const std::string& path) {
  if (std::filesystem::is_directory(path)) throw std::runtime_error("it is a folder; name an OBJ file");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(std::string("cannot read it: ") + std::strerror(errno));
  std::string text(std::istreambuf_iterator<char>(file), {});
  if (text.rfind("\xEF\xBB\xBF", 0) == 0) text.erase(0, 3);
  if (text.find('\0') != std::string::npos) {
    throw std::runtime_error("it is binary or UTF-16; save it as a Wavefront OBJ file in UTF-8");
  }
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  return text;
}

Vec3d parseVertex(std::istream& words, std::size_t line) {
  std::vector<double> values;  // a weight or a colour may follow the coordinates
  for (std::string word; words >> word;) {
    char* end = nullptr;
    values.push_back(std::strtod(word.c_str(), &end));
    if (*end != '\0' || !std::isfinite(values.back()) || word.find_first_of("xX") != std::string::npos) {
      refuse(line, '"' + word + "\" is not a coordinate; write numbers as in -1.25");
    }
  }
  if (values.size() < 3) refuse(line, "a vertex needs three coordinates");
  return {values[0], values[1], values[2]};
}

// Its corners are such as 7, -1, 7/2 or 7//3.
Polygon parseFace(std::istream& words, std::size_t line, long verticesSoFar) {
  Polygon face{{}, line};
  for (std::string word; words >> word;) {
    char* end = nullptr;
    const long index = std::strtol(word.c_str(), &end, 10);
    if ((*end != '\0' && *end != '/') || index == 0 || index < -verticesSoFar || index > INT32_MAX) {
      refuse(line, '"' + word + "\" is not a vertex number; they count from 1");
    }
    face.corners.push_back(static_cast<std::uint32_t>(index > 0 ? index - 1 : verticesSoFar + index));
  }
  if (face.corners.size() < 3) refuse(line, "a face needs three vertices");
  return face;
}

void addStatement(const std::string& statement, std::size_t line, Polygons& polygons) {
  std::istringstream words(statement.substr(0, statement.find('#')));
  std::string keyword;
  words >> keyword;
  if (keyword == "v") polygons.vertices.push_back(parseVertex(words, line));
  if (keyword == "f")
    polygons.faces.push_back(parseFace(words, line, static_cast<long>(polygons.vertices.size())));
}

Polygons parseStatements(const std::string& text) {
  Polygons polygons;
  std::istringstream lines(text + "\n\n");
  std::string statement;
  std::size_t number = 0;
  std::size_t start = 1;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    statement += line.erase(line.find_last_not_of(" \t\r") + 1);
    if (!statement.empty() && statement.back() == '\\' && statement.find('#') == std::string::npos) {
      statement.back() = ' ';
    } else {
      addStatement(statement, start, polygons);
      statement.clear();
      start = number + 1;
    }
  }
  if (polygons.faces.empty())
    throw std::runtime_error("the mesh is empty: it has no faces. Is this a Wavefront OBJ file?");
  for (const auto& [corners, line] : polygons.faces) {
    const std::uint32_t last = *std::max_element(corners.begin(), corners.end());
    if (last < polygons.vertices.size()) continue;
    refuse(line, "a face uses vertex " + std::to_string(last + 1) + ", but there are only " +
                     std::to_string(polygons.vertices.size()) + "; is the file cut short?");
  }
  return polygons;
}

}  // namespace

Mesh parseObj(const std::string& text) {
  Polygons polygons = parseStatements(text);
  weld(polygons);
  const double allowance = roundingAllowance(polygons);
  checkClosed(polygons, allowance);
  return triangulate(polygons, allowance);
}

Mesh readObj(const std::string& path) { return parseObj(readText(path)); }

}  // namespace sdf
