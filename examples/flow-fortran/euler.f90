! The Euler equations of an ideal gas, for one cell or one face. Nothing here knows how a grid is stored.
module euler
  use, intrinsic :: iso_c_binding, only: dp => c_double, c_int64_t
  implicit none

  real(dp), parameter :: gamma = 1.4_dp, courant = 0.8_dp

  type, bind(c) :: primitive
    real(dp) :: density, velocity_x, velocity_y, pressure
  end type

  ! Amounts in a unit of area. Their fluxes and their totals have the same form.
  type, bind(c) :: conserved
    real(dp) :: mass, momentum_x, momentum_y, energy
  end type

  type, bind(c) :: clock
    real(dp) :: time = 0
    real(dp) :: step_per_width = 0  ! the latest time step, divided by a cell's width
    integer(c_int64_t) :: steps = 0
  end type

  interface operator(+)
    module procedure plus
  end interface
  interface operator(-)
    module procedure minus
  end interface
  interface operator(*)
    module procedure times
  end interface

contains

  elemental type(conserved) function plus(a, b)
    type(conserved), intent(in) :: a, b
    plus = conserved(a%mass + b%mass, a%momentum_x + b%momentum_x, a%momentum_y + b%momentum_y, a%energy + b%energy)
  end function

  elemental type(conserved) function minus(a, b)
    type(conserved), intent(in) :: a, b
    minus = conserved(a%mass - b%mass, a%momentum_x - b%momentum_x, a%momentum_y - b%momentum_y, a%energy - b%energy)
  end function

  elemental type(conserved) function times(factor, u)
    real(dp), intent(in) :: factor
    type(conserved), intent(in) :: u
    times = conserved(factor*u%mass, factor*u%momentum_x, factor*u%momentum_y, factor*u%energy)
  end function

  ! Unlike min and max, these have no special case for NaN, and so are quicker on a GPU.
  elemental real(dp) function lesser(a, b)
    real(dp), intent(in) :: a, b
    lesser = merge(a, b, a < b)
  end function

  elemental real(dp) function greater(a, b)
    real(dp), intent(in) :: a, b
    greater = merge(a, b, a > b)
  end function

  elemental type(conserved) function conserved_of(w) result(u)
    type(primitive), intent(in) :: w
    real(dp) :: kinetic
    kinetic = 0.5_dp*w%density*(w%velocity_x**2 + w%velocity_y**2)
    u = conserved(w%density, w%density*w%velocity_x, w%density*w%velocity_y, kinetic + w%pressure*(1/(gamma - 1)))
  end function

  elemental type(primitive) function primitive_of(u) result(w)
    type(conserved), intent(in) :: u
    real(dp) :: volume, kinetic
    volume = 1/u%mass
    kinetic = 0.5_dp*volume*(u%momentum_x**2 + u%momentum_y**2)
    w = primitive(u%mass, u%momentum_x*volume, u%momentum_y*volume, (gamma - 1)*(u%energy - kinetic))
  end function

  elemental real(dp) function sound_speed(w)
    type(primitive), intent(in) :: w
    sound_speed = sqrt(gamma*w%pressure/w%density)
  end function

  ! The sum over both axes, since a step moves waves along both at once.
  elemental real(dp) function signal_speed(u)
    type(conserved), intent(in) :: u
    type(primitive) :: w
    w = primitive_of(u)
    signal_speed = abs(w%velocity_x) + abs(w%velocity_y) + 2*sound_speed(w)
  end function

  ! The monotonized central limiter: no slope at an extremum, and none that would make a new one.
  elemental real(dp) function limited_slope(behind, here, ahead)
    real(dp), intent(in) :: behind, here, ahead
    real(dp) :: back, front, central
    back = 2*(here - behind)
    front = 2*(ahead - here)
    central = 0.5_dp*(ahead - behind)
    limited_slope = greater(0.0_dp, lesser(central, lesser(back, front))) + lesser(0.0_dp, greater(central, greater(back, front)))
  end function

  ! The gas at the face between `here` and `ahead`, as seen from `here`.
  elemental type(primitive) function at_face(behind, here, ahead)
    type(primitive), intent(in) :: behind, here, ahead
    at_face = primitive(here%density + 0.5_dp*limited_slope(behind%density, here%density, ahead%density), &
                        here%velocity_x + 0.5_dp*limited_slope(behind%velocity_x, here%velocity_x, ahead%velocity_x), &
                        here%velocity_y + 0.5_dp*limited_slope(behind%velocity_y, here%velocity_y, ahead%velocity_y), &
                        here%pressure + 0.5_dp*limited_slope(behind%pressure, here%pressure, ahead%pressure))
  end function

  ! The HLLC flux along x, which resolves two outer waves and the contact between them.
  elemental type(conserved) function hllc_flux(left, right) result(flux)
    type(primitive), intent(in) :: left, right
    real(dp) :: sound_left, sound_right, wave_left, wave_right, swept_left, swept_right, contact, wave, swept, star_energy
    type(primitive) :: w
    type(conserved) :: u, outer, star
    logical :: from_left
    sound_left = sound_speed(left)
    sound_right = sound_speed(right)
    wave_left = lesser(left%velocity_x - sound_left, right%velocity_x - sound_right)
    wave_right = greater(left%velocity_x + sound_left, right%velocity_x + sound_right)
    swept_left = left%density*(wave_left - left%velocity_x)
    swept_right = right%density*(wave_right - right%velocity_x)
    contact = (right%pressure - left%pressure + swept_left*left%velocity_x - swept_right*right%velocity_x)/ &
              (swept_left - swept_right)

    ! Only the side of the contact on which the face lies matters.
    from_left = contact >= 0
    w = merge(left, right, from_left)
    wave = merge(wave_left, wave_right, from_left)
    swept = merge(swept_left, swept_right, from_left)
    u = conserved_of(w)
    outer = w%velocity_x*u + conserved(0, w%pressure, 0, w%pressure*w%velocity_x)
    star_energy = u%energy*(wave - w%velocity_x) + (contact - w%velocity_x)*(swept*contact + w%pressure)
    star = 1/(wave - contact)*conserved(swept, swept*contact, swept*w%velocity_y, star_energy)
    ! In supersonic flow the outer wave does not cross the face.
    flux = outer + merge(lesser(wave, 0.0_dp), greater(wave, 0.0_dp), from_left)*(star - u)
  end function

  ! The flux between cells b and c, of four in a row along x.
  elemental type(conserved) function flux_along_x(a, b, c, d) result(flux)
    type(primitive), intent(in) :: a, b, c, d
    flux = hllc_flux(at_face(a, b, c), at_face(d, c, b))
  end function

  elemental type(primitive) function transposed(w)
    type(primitive), intent(in) :: w
    transposed = primitive(w%density, w%velocity_y, w%velocity_x, w%pressure)
  end function

  elemental type(conserved) function flux_along_y(a, b, c, d) result(flux)
    type(primitive), intent(in) :: a, b, c, d
    type(conserved) :: turned
    turned = flux_along_x(transposed(a), transposed(b), transposed(c), transposed(d))
    flux = conserved(turned%mass, turned%momentum_y, turned%momentum_x, turned%energy)
  end function

  ! Takes the longest stable step that does not pass `end_time`. From there on, steps change nothing.
  pure subroutine tick(now, fastest_signal, cell_width, end_time)
    type(clock), intent(inout) :: now
    real(dp), intent(in) :: fastest_signal, cell_width, end_time
    real(dp) :: stable, remaining
    stable = courant*cell_width/fastest_signal
    remaining = end_time - now%time
    now%step_per_width = merge(remaining, stable, remaining <= stable)/cell_width
    now%time = merge(end_time, now%time + stable, remaining <= stable)
    if (remaining > 0) now%steps = now%steps + 1
  end subroutine
end module
