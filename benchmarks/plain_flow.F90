! The flow solver in a periodic box, as plain loops. The physics is in the same file, so that gfortran can inline it.
#define euler plain_euler
#include "flow-fortran/euler.f90"

! `w` and the last three arrays are work space.
subroutine plain_flow_step(nx, ny, cell_width, end_time, now, u, w, predicted, flux_x, flux_y) bind(c)
  use, intrinsic :: iso_c_binding, only: c_int
  use euler
  implicit none
  integer(c_int), value :: nx, ny
  real(dp), value :: cell_width, end_time
  type(clock), intent(inout) :: now
  type(primitive), intent(inout) :: w(-1:nx + 2, -1:ny + 2)
  type(conserved), intent(inout) :: u(nx, ny), predicted(nx, ny), flux_x(nx + 1, ny), flux_y(nx, ny + 1)
  real(dp) :: fastest, step
  integer :: i, j

  fastest = 0
  do j = 1, ny
    do i = 1, nx
      fastest = max(fastest, signal_speed(u(i, j)))
    end do
  end do
  call tick(now, fastest, cell_width, end_time)
  step = now%step_per_width

  call find_fluxes(nx, ny, u, w, flux_x, flux_y)
  do j = 1, ny
    do i = 1, nx
      predicted(i, j) = u(i, j) - step*((flux_x(i + 1, j) - flux_x(i, j)) + (flux_y(i, j + 1) - flux_y(i, j)))
    end do
  end do
  call find_fluxes(nx, ny, predicted, w, flux_x, flux_y)
  do j = 1, ny
    do i = 1, nx
      u(i, j) = 0.5_dp*(u(i, j) + (predicted(i, j) - step*((flux_x(i + 1, j) - flux_x(i, j)) + (flux_y(i, j + 1) - flux_y(i, j)))))
    end do
  end do

contains

  subroutine find_fluxes(nx, ny, u, w, flux_x, flux_y)
    integer, value :: nx, ny
    type(conserved), intent(in) :: u(nx, ny)
    type(primitive), intent(inout) :: w(-1:nx + 2, -1:ny + 2)
    type(conserved), intent(inout) :: flux_x(nx + 1, ny), flux_y(nx, ny + 1)
    integer :: i, j
    do j = 1, ny
      do i = 1, nx
        w(i, j) = primitive_of(u(i, j))
      end do
      w(-1:0, j) = w(nx - 1:nx, j)
      w(nx + 1:nx + 2, j) = w(1:2, j)
    end do
    w(1:nx, -1:0) = w(1:nx, ny - 1:ny)
    w(1:nx, ny + 1:ny + 2) = w(1:nx, 1:2)
    do j = 1, ny
      do i = 1, nx + 1
        flux_x(i, j) = flux_along_x(w(i - 2, j), w(i - 1, j), w(i, j), w(i + 1, j))
      end do
    end do
    do j = 1, ny + 1
      do i = 1, nx
        flux_y(i, j) = flux_along_y(w(i, j - 2), w(i, j - 1), w(i, j), w(i, j + 1))
      end do
    end do
  end subroutine
end subroutine
