! A long kernel that needs many registers, in the manner of a weather model's cloud scheme: five kinds of water are
! converted into each other on each level of a column, solved for together, and fall to the next. The rates are made up.
module clouds
  use, intrinsic :: iso_c_binding, only: dp => c_double, c_int
  implicit none

  integer, parameter :: vapour = 1, liquid = 2, ice = 3, rain = 4, snow = 5, kinds = 5, most_levels = 64

  type, bind(c) :: cloud_options
    real(dp) :: fall_speed(kinds), critical_liquid, critical_ice, least_water
    integer(c_int) :: adjustments
  end type

  real(dp) :: g, gas_constant, vapour_constant, heat_capacity, vaporization, sublimation, melting_point, coldest_liquid
  real(dp) :: reference_pressure, liquid_curve(2), ice_curve(2), conversion_rate, accretion_rate, riming_rate, melting_rate
  real(dp) :: evaporation_rate, freezing_rate, deposition_rate, erosion_rate

contains

  subroutine set_cloud_constants()
    g = 9.80665_dp; gas_constant = 287.06_dp; vapour_constant = 461.52_dp; heat_capacity = 1004.7_dp
    vaporization = 2.5008e6_dp; sublimation = 2.8345e6_dp; melting_point = 273.16_dp; coldest_liquid = 250.16_dp
    reference_pressure = 611.21_dp; liquid_curve = [17.502_dp, 32.19_dp]; ice_curve = [22.587_dp, -0.7_dp]
    conversion_rate = 1.7e-4_dp; accretion_rate = 67; riming_rate = 0.4_dp; melting_rate = 2e-4_dp
    evaporation_rate = 5e-4_dp; freezing_rate = 1e-7_dp; deposition_rate = 3e-4_dp; erosion_rate = 3e-6_dp
  end subroutine

  elemental real(dp) function liquid_share(t)
    real(dp), intent(in) :: t
    liquid_share = min(1.0_dp, ((max(coldest_liquid, min(melting_point, t)) - coldest_liquid)/(melting_point - coldest_liquid))**2)
  end function

  pure real(dp) function saturation(t, p, curve)
    real(dp), intent(in) :: t, p, curve(2)
    real(dp) :: partial
    partial = min(0.5_dp*p, reference_pressure*exp(curve(1)*(t - melting_point)/(t - curve(2))))
    saturation = gas_constant/vapour_constant*partial/(p - (1 - gas_constant/vapour_constant)*partial)
  end function

  ! Gaussian elimination. The matrix is diagonally dominant by columns.
  pure subroutine solve(matrix, x)
    real(dp), intent(inout) :: matrix(kinds, kinds), x(kinds)
    integer :: row, pivot, column
    do pivot = 1, kinds - 1
      do row = pivot + 1, kinds
        matrix(row, pivot) = matrix(row, pivot)/matrix(pivot, pivot)
        do column = pivot + 1, kinds
          matrix(row, column) = matrix(row, column) - matrix(row, pivot)*matrix(pivot, column)
        end do
        x(row) = x(row) - matrix(row, pivot)*x(pivot)
      end do
    end do
    do row = kinds, 1, -1
      do column = row + 1, kinds
        x(row) = x(row) - matrix(row, column)*x(column)
      end do
      x(row) = x(row)/matrix(row, row)
    end do
  end subroutine

  subroutine cloud_column(c, columns, levels, dt, options, is_land, pressure, half_pressure, lift, temperature, cover, water, &
                          heating, flux, surface_rain, surface_snow, top_level) bind(c)
    integer, value :: c
    integer, intent(in) :: columns, levels
    real(dp), intent(in) :: dt
    type(cloud_options), intent(in) :: options
    logical, intent(in) :: is_land(columns)
    real(dp), intent(in) :: pressure(columns, levels), half_pressure(columns, 0:levels), lift(columns, levels)
    real(dp), intent(inout) :: temperature(columns, levels), cover(columns, levels), water(columns, levels, kinds)
    real(dp), intent(out) :: heating(columns, levels), flux(columns, 0:levels, kinds), surface_rain(columns), surface_snow(columns)
    integer, intent(out) :: top_level(columns)
    real(dp) :: moved(kinds, kinds), rate(kinds, kinds), matrix(kinds, kinds), q(kinds), before(kinds), falling(kinds)
    real(dp) :: leaving(kinds), latent(kinds), condensate(most_levels)
    real(dp) :: t, p, mass, density, share, over_liquid, over_ice, mixed, slope, excess, wet_cover, in_cloud, threshold, dryness
    integer :: k, from, to, turn

    latent = [0.0_dp, vaporization, sublimation, vaporization, sublimation]/heat_capacity
    falling = 0
    wet_cover = 0
    flux(c, 0, :) = 0
    do k = 1, levels
      t = temperature(c, k)
      p = pressure(c, k)
      mass = (half_pressure(c, k) - half_pressure(c, k - 1))/g
      density = p/(gas_constant*t)
      before = water(c, k, :)
      q = max(before, options%least_water)
      share = liquid_share(t)
      over_liquid = saturation(t, p, liquid_curve)
      over_ice = saturation(t, p, ice_curve)
      moved = 0
      rate = 0

      ! Newton's method finds what condenses as the air rises.
      excess = 0
      do turn = 1, options%adjustments
        associate (warmed => t + lift(c, k)*dt/(density*heat_capacity) + excess*(share*latent(liquid) + (1 - share)*latent(ice)))
          mixed = share*saturation(warmed, p, liquid_curve) + (1 - share)*saturation(warmed, p, ice_curve)
          slope = mixed*(share*latent(liquid)*liquid_curve(1)*(melting_point - liquid_curve(2))/(warmed - liquid_curve(2))**2 + &
                         (1 - share)*latent(ice)*ice_curve(1)*(melting_point - ice_curve(2))/(warmed - ice_curve(2))**2)
        end associate
        excess = excess + (q(vapour) - excess - mixed)/(1 + slope)
      end do
      dryness = max(0.0_dp, 1 - q(vapour)/over_liquid)
      if (excess > 0) then
        moved(liquid, vapour) = share*excess
        moved(ice, vapour) = (1 - share)*excess
      else
        moved(vapour, liquid) = min(-share*excess, q(liquid))
        moved(vapour, ice) = min(-(1 - share)*excess, q(ice))
      end if
      cover(c, k) = min(1.0_dp, max(0.01_dp, cover(c, k)*exp(-erosion_rate*dt*dryness) + tanh(max(excess, 0.0_dp)/over_liquid)))
      wet_cover = 1 - (1 - wet_cover)*(1 - 0.5_dp*cover(c, k))

      in_cloud = q(liquid)/cover(c, k)
      threshold = options%critical_liquid*merge(1.7_dp, 1.0_dp, is_land(c))
      rate(merge(rain, snow, t > melting_point), liquid) = conversion_rate*(1 - exp(-(in_cloud/threshold)**2))
      rate(rain, liquid) = rate(rain, liquid) + accretion_rate*(q(rain)/wet_cover)**1.15_dp*in_cloud**0.15_dp
      rate(snow, liquid) = rate(snow, liquid) + riming_rate*sqrt(1.2_dp/density)*(density*q(snow)/wet_cover)**0.81_dp
      rate(snow, ice) = conversion_rate*exp(0.025_dp*(t - melting_point))*(1 - exp(-(q(ice)/cover(c, k)/options%critical_ice)**2))
      rate(ice, liquid) = deposition_rate*max(0.0_dp, over_liquid/over_ice - 1)*(1 + log10(1 + 1e6_dp*q(ice)))
      rate(rain, ice:snow:2) = melting_rate*max(0.0_dp, t - melting_point)
      rate(snow, rain) = freezing_rate*(exp(0.66_dp*min(20.0_dp, max(0.0_dp, melting_point - t))) - 1)
      rate(vapour, rain:snow) = evaporation_rate*dryness*wet_cover*sqrt(p/half_pressure(c, levels))*[1.0_dp, 0.4_dp]

      leaving = options%fall_speed*density*dt/mass*(1.2_dp/density)**0.4_dp
      q = q + falling*dt/mass + sum(moved, dim=2) - sum(moved, dim=1)
      do from = 1, kinds
        do to = 1, kinds
          matrix(to, from) = -dt*rate(to, from)
        end do
        matrix(from, from) = 1 + leaving(from) + dt*sum(rate(:, from))
      end do
      call solve(matrix, q)

      heating(c, k) = dot_product(latent, q*(1 + leaving) - before - falling*dt/mass)/dt
      falling = leaving*q*mass/dt
      temperature(c, k) = t + dt*heating(c, k)
      water(c, k, :) = q
      flux(c, k, :) = falling
      condensate(k) = q(liquid) + q(ice)
    end do
    surface_rain(c) = falling(liquid) + falling(rain)
    surface_snow(c) = falling(ice) + falling(snow)
    top_level(c) = maxloc(condensate(:levels), dim=1)
  end subroutine
end module
