// tinyobjloader reads what it does not understand as 0, or skips it, so the text is vetted first.
#include <tiny_obj_loader.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

#include "mesh.hpp"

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

bool isCoordinate(const std::string& word) {
  char* end = nullptr;
  const double value = std::strtod(word.c_str(), &end);
  return *end == '\0' && std::isfinite(value) && word.find_first_of("xX") == std::string::npos;
}

// Such as 7, -1, 7/2 or 7//3.
bool isCorner(const std::string& word, long verticesSoFar) {
  char* end = nullptr;
  const long index = std::strtol(word.c_str(), &end, 10);
  return (*end == '\0' || *end == '/') && index != 0 && index >= -verticesSoFar && index <= INT32_MAX;
}

struct Geometry {
  std::string text;  // the vertex and face statements, without texture and normal indices
  long vertices = 0;
  long largestIndex = 0;

  void add(const std::string& statement, std::size_t line) {
    std::istringstream words(statement.substr(0, statement.find('#')));
    std::string keyword;
    words >> keyword;
    if (keyword != "v" && keyword != "f") return;
    const bool isVertex = keyword == "v";
    const auto refuse = [&](const std::string& problem) {
      throw std::runtime_error("line " + std::to_string(line) + ": " + problem);
    };
    text += keyword;
    int count = 0;
    for (std::string word; words >> word; ++count) {
      if (isVertex && !isCoordinate(word))
        refuse('"' + word + "\" is not a coordinate; write numbers as in -1.25");
      if (!isVertex && !isCorner(word, vertices))
        refuse('"' + word + "\" is not a vertex number; they count from 1");
      if (!isVertex) largestIndex = std::max(largestIndex, std::stol(word));
      text += ' ' + word.substr(0, word.find('/'));
    }
    if (count < 3) refuse(isVertex ? "a vertex needs three coordinates" : "a face needs three vertices");
    text += '\n';
    vertices += isVertex ? 1 : 0;
  }
};

std::string vettedGeometry(const std::string& text) {
  Geometry geometry;
  std::istringstream lines(text + '\n');
  std::string statement;
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    statement += line.erase(line.find_last_not_of(" \t\r") + 1);
    if (!statement.empty() && statement.back() == '\\' && statement.find('#') == std::string::npos) {
      statement.back() = ' ';
    } else {
      geometry.add(statement, number);
      statement.clear();
    }
  }
  if (geometry.largestIndex > geometry.vertices) {
    throw std::runtime_error("a face uses vertex " + std::to_string(geometry.largestIndex) +
                             ", but there are only " + std::to_string(geometry.vertices) +
                             "; is the file cut short?");
  }
  if (geometry.largestIndex == 0 && geometry.text.find('f') == std::string::npos) {
    throw std::runtime_error("the mesh is empty: it has no faces. Is this a Wavefront OBJ file?");
  }
  return geometry.text;
}

Mesh parse(const std::string& text) {
  tinyobj::ObjReader reader;
  if (!reader.ParseFromString(text, "")) throw std::runtime_error(reader.Error());
  Mesh mesh;
  const auto& coordinates = reader.GetAttrib().vertices;
  for (std::size_t i = 0; i + 2 < coordinates.size(); i += 3) {
    mesh.vertices.push_back({coordinates[i], coordinates[i + 1], coordinates[i + 2]});
  }
  for (const tinyobj::shape_t& shape : reader.GetShapes()) {
    const auto corner = [&](std::size_t i) {
      return static_cast<std::uint32_t>(shape.mesh.indices[i].vertex_index);
    };
    for (std::size_t i = 0; i + 2 < shape.mesh.indices.size(); i += 3) {
      mesh.faces.push_back({corner(i), corner(i + 1), corner(i + 2)});
    }
  }
  return mesh;
}

}  // namespace

Mesh readObj(const std::string& path) {
  try {
    Mesh mesh = parse(vettedGeometry(readText(path)));
    weldAndCheckClosed(mesh);
    return mesh;
  } catch (const std::runtime_error& problem) {
    throw std::runtime_error(path + ": " + problem.what());
  }
}

}  // namespace sdf
