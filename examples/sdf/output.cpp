#include "output.hpp"

#include <endian.h>
#include <stb_image_write.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <stdexcept>

namespace sdf {
namespace {

// Through a temporary name, so that a failure leaves an earlier result whole.
template <class Write>
void writeFile(const std::filesystem::path& path, const Write& write) {
  const std::filesystem::path partial = path.string() + ".part";
  std::ofstream file(partial, std::ios::binary);
  if (file) write(file);
  file.close();
  if (!file) {
    const std::string reason = std::strerror(errno);
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    throw std::runtime_error("cannot write " + path.string() + ": " + reason +
                             ". Choose another --output folder.");
  }
  std::filesystem::rename(partial, path);
}

}  // namespace

void writePng(const std::filesystem::path& path, const std::vector<Pixel>& pixels) {
  writeFile(path, [&](std::ofstream& file) {
    const auto append = [](void* to, void* bytes, int count) {
      static_cast<std::ofstream*>(to)->write(static_cast<const char*>(bytes), count);
    };
    if (stbi_write_png_to_func(append, &file, Painter::Width, Painter::Height, 3, pixels.data(), 0) == 0) {
      file.setstate(std::ios::failbit);
    }
  });
}

void writeVtk(const std::filesystem::path& path, const Bvh& bvh, const Grid& grid,
              const std::vector<float>& field) {
  writeFile(path, [&](std::ofstream& file) {
    const Vec3 high = grid.high();
    const Vec3d origin = bvh.meshCentre - Vec3d{high.x, high.y, high.z} * bvh.meshUnitsPerUnit;
    const double spacing = grid.spacing * bvh.meshUnitsPerUnit;
    file.precision(17);
    file << "# vtk DataFile Version 3.0\nSigned distance field\nBINARY\nDATASET STRUCTURED_POINTS\n"
         << "DIMENSIONS " << grid.nx << ' ' << grid.ny << ' ' << grid.nz << '\n'
         << "ORIGIN " << origin.x << ' ' << origin.y << ' ' << origin.z << '\n'
         << "SPACING " << spacing << ' ' << spacing << ' ' << spacing << '\n'
         << "POINT_DATA " << field.size() << "\nSCALARS distance float 1\nLOOKUP_TABLE default\n";
    std::vector<std::uint32_t> row(grid.nx);
    for (std::size_t first = 0; first < field.size(); first += row.size()) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        const auto distance = static_cast<float>(field[first + i] * bvh.meshUnitsPerUnit);
        std::memcpy(&row[i], &distance, sizeof distance);
        row[i] = htobe32(row[i]);
      }
      file.write(reinterpret_cast<const char*>(row.data()),
                 static_cast<std::streamsize>(row.size() * sizeof row[0]));
    }
    file << '\n';
  });
}

}  // namespace sdf
