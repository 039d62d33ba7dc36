#include "picture.hpp"

#include <stb_image_write.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <vector>

namespace example {
namespace {

using Colour = std::array<unsigned char, 3>;

Colour colourOf(double fraction) {
  constexpr Colour Scale[] = {{10, 18, 52}, {24, 78, 140}, {150, 70, 150}, {240, 120, 70}, {255, 236, 170}};
  constexpr std::size_t Spans = std::size(Scale) - 1;
  const double place = fraction * Spans;
  const std::size_t span = std::min(static_cast<std::size_t>(place), Spans - 1);
  Colour colour{};
  for (std::size_t channel = 0; channel < colour.size(); ++channel) {
    const double from = Scale[span][channel], to = Scale[span + 1][channel];
    colour[channel] = static_cast<unsigned char>(std::lround(from + (place - double(span)) * (to - from)));
  }
  return colour;
}

[[noreturn]] void refuse(const std::string& path) {
  const std::string reason = std::strerror(errno);
  throw std::runtime_error("cannot write " + path + ": " + reason + ". Choose another --output.");
}

}  // namespace

void checkWritable(const std::string& path) {
  std::error_code unknown;
  const bool isNew =
      std::filesystem::symlink_status(path, unknown).type() == std::filesystem::file_type::not_found;
  if (!std::ofstream(path, std::ios::app)) refuse(path);
  if (isNew) std::filesystem::remove(path);
}

void writePicture(const std::string& path, const gpurt::View<const double, 2>& field) {
  std::vector<double> values;
  values.reserve(field.size());
  for (auto j = field.end(1) - 1; j >= field.begin(1); --j) {  // a picture starts at its top
    for (auto i = field.begin(0); i < field.end(0); ++i) values.push_back(field(i, j));
  }
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  std::vector<Colour> pixels;
  pixels.reserve(values.size());
  for (const double value : values)
    pixels.push_back(colourOf(*most > *least ? (value - *least) / (*most - *least) : 0));

  // stb's own writer does not notice a full disk.
  std::ofstream file(path, std::ios::binary);
  const auto append = [](void* to, void* bytes, int count) {
    static_cast<std::ofstream*>(to)->write(static_cast<const char*>(bytes), count);
  };
  const int encoded = stbi_write_png_to_func(append, &file, static_cast<int>(field.extent(0)),
                                             static_cast<int>(field.extent(1)), 3, pixels.data(), 0);
  file.close();
  if (encoded == 0 || !file) refuse(path);
}

}  // namespace example
