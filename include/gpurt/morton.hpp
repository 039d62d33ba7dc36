/// \file
/// Keys for transformOrdered() that keep nearby points together.
#pragma once

#include <array>
#include <cstdint>
#include <gpurt/operations.hpp>
#include <type_traits>

namespace gpurt {

/// \cond
namespace detail {

template <class Point, class = void>
constexpr bool HasNamedAxes = false;
template <class Point>
constexpr bool HasNamedAxes<Point, std::void_t<decltype(+Point::x)>> = true;

template <int Axis, class Point>
GPURT_HOST_DEVICE double coordinate(const Point& point) {
  if constexpr (!HasNamedAxes<Point>) {
    return static_cast<double>(point[Axis]);
  } else if constexpr (Axis == 0) {
    return static_cast<double>(point.x);
  } else if constexpr (Axis == 1) {
    return static_cast<double>(point.y);
  } else {
    return static_cast<double>(point.z);
  }
}

// nvcc does not let a kernel call std::array's operator[].
template <int Axis, class T, std::size_t Size>
GPURT_HOST_DEVICE double coordinate(const std::array<T, Size>& point) {
  static_assert(Axis < Size, "gpurt: the point has too few coordinates for this key");
  return static_cast<double>(reinterpret_cast<const T*>(&point)[Axis]);
}

template <int Axis, unsigned Bits>
class MortonAxis {
 public:
  template <class Point>
  MortonAxis(const Point& low, const Point& high) : low_(coordinate<Axis>(low)) {
    const double extent = coordinate<Axis>(high) - low_;
    cellsPerUnit_ = extent > 0 ? Cells / extent : 0;
  }

  template <class Point>
  GPURT_HOST_DEVICE std::uint32_t cellOf(const Point& point) const {
    const double cell = (coordinate<Axis>(point) - low_) * cellsPerUnit_;
    if (!isNumber(cell) || cell <= 0) return 0;
    return cell < Cells ? static_cast<std::uint32_t>(cell) : Cells - 1;
  }

 private:
  static constexpr std::uint32_t Cells = 1U << Bits;
  double low_;
  double cellsPerUnit_;
};

}  // namespace detail
/// \endcond

/// A functor that computes the Morton (Z-order) key of a 2D point, with 16 bits per axis. A point is any type
/// with members `x` and `y`, or with `operator[]`. Coordinates are clamped to the bounds, and NaN counts as
/// the lower bound.
class MortonKey2 {
 public:
  /// `low` and `high` are the corners of the points' bounding box.
  template <class Point>
  MortonKey2(const Point& low, const Point& high) : x_(low, high), y_(low, high) {}

  /// The key, with x in its lowest bit.
  template <class Point>
  GPURT_HOST_DEVICE std::uint32_t operator()(const Point& point) const {
    return spread(x_.cellOf(point)) | spread(y_.cellOf(point)) << 1;
  }

 private:
  GPURT_HOST_DEVICE static std::uint32_t spread(std::uint32_t bits) {
    bits = (bits | bits << 8) & 0x00ff00ff;
    bits = (bits | bits << 4) & 0x0f0f0f0f;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
  }

  detail::MortonAxis<0, 16> x_;
  detail::MortonAxis<1, 16> y_;
};

/// Like MortonKey2, for a 3D point, with 10 bits per axis. A point has members `x`, `y` and `z`, or
/// `operator[]`.
class MortonKey3 {
 public:
  /// `low` and `high` are the corners of the points' bounding box.
  template <class Point>
  MortonKey3(const Point& low, const Point& high) : x_(low, high), y_(low, high), z_(low, high) {}

  /// The key, with x in its lowest bit.
  template <class Point>
  GPURT_HOST_DEVICE std::uint32_t operator()(const Point& point) const {
    return spread(x_.cellOf(point)) | spread(y_.cellOf(point)) << 1 | spread(z_.cellOf(point)) << 2;
  }

 private:
  GPURT_HOST_DEVICE static std::uint32_t spread(std::uint32_t bits) {
    bits = (bits | bits << 16) & 0x030000ff;
    bits = (bits | bits << 8) & 0x0300f00f;
    bits = (bits | bits << 4) & 0x030c30c3;
    return (bits | bits << 2) & 0x09249249;
  }

  detail::MortonAxis<0, 10> x_;
  detail::MortonAxis<1, 10> y_;
  detail::MortonAxis<2, 10> z_;
};

}  // namespace gpurt
