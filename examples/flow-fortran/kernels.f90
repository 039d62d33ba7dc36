! The loops of a time step, each for one cell or face. gpurt-kernels compiles this file with euler.f90.
!
! Cells run from 1 to nx and ny. Face (i, j) is at the low end of cell (i, j), and the primitives have two layers of ghosts.
module flow_kernels
  use euler
  implicit none

contains

  subroutine find_primitives(i, j, nx, ny, u, w) bind(c)
    integer, value :: i, j, nx, ny
    type(conserved), intent(in) :: u(nx, ny)
    type(primitive), intent(inout) :: w(-1:nx + 2, -1:ny + 2)
    w(i, j) = primitive_of(u(i, j))
  end subroutine

  ! Ghosts repeat the cells at the far end, or at a wall mirror those at the near end.
  pure integer function source_of(ghost, cells, is_wall)
    integer, intent(in) :: ghost, cells
    logical, intent(in) :: is_wall
    if (is_wall) then
      source_of = merge(1, 2*cells + 1, ghost < 1) - ghost
    else
      source_of = ghost + merge(cells, -cells, ghost < 1)
    end if
  end function

  subroutine fill_ghosts_x(i, j, nx, ny, is_wall, w) bind(c)
    use, intrinsic :: iso_c_binding, only: c_bool
    integer, value :: i, j, nx, ny
    logical(c_bool), value :: is_wall
    type(primitive), intent(inout) :: w(-1:nx + 2, -1:ny + 2)
    type(primitive) :: gas
    gas = w(source_of(i, nx, logical(is_wall)), j)
    if (is_wall) gas%velocity_x = -gas%velocity_x
    w(i, j) = gas
  end subroutine

  subroutine fill_ghosts_y(i, j, nx, ny, is_wall, w) bind(c)
    use, intrinsic :: iso_c_binding, only: c_bool
    integer, value :: i, j, nx, ny
    logical(c_bool), value :: is_wall
    type(primitive), intent(inout) :: w(-1:nx + 2, -1:ny + 2)
    type(primitive) :: gas
    gas = w(i, source_of(j, ny, logical(is_wall)))
    if (is_wall) gas%velocity_y = -gas%velocity_y
    w(i, j) = gas
  end subroutine

  subroutine find_fluxes_x(i, j, nx, ny, w, flux) bind(c)
    integer, value :: i, j, nx, ny
    type(primitive), intent(in) :: w(-1:nx + 2, -1:ny + 2)
    type(conserved), intent(inout) :: flux(nx + 1, ny)
    flux(i, j) = flux_along_x(w(i - 2, j), w(i - 1, j), w(i, j), w(i + 1, j))
  end subroutine

  subroutine find_fluxes_y(i, j, nx, ny, w, flux) bind(c)
    integer, value :: i, j, nx, ny
    type(primitive), intent(in) :: w(-1:nx + 2, -1:ny + 2)
    type(conserved), intent(inout) :: flux(nx, ny + 1)
    flux(i, j) = flux_along_y(w(i, j - 2), w(i, j - 1), w(i, j), w(i, j + 1))
  end subroutine

  ! The first stage of Heun's method is a forward Euler step.
  subroutine predict(i, j, nx, ny, now, flux_x, flux_y, u, predicted) bind(c)
    integer, value :: i, j, nx, ny
    type(clock), intent(in) :: now(1)
    type(conserved), intent(in) :: flux_x(nx + 1, ny), flux_y(nx, ny + 1), u(nx, ny)
    type(conserved), intent(inout) :: predicted(nx, ny)
    predicted(i, j) = u(i, j) - now(1)%step_per_width*((flux_x(i + 1, j) - flux_x(i, j)) + (flux_y(i, j + 1) - flux_y(i, j)))
  end subroutine

  ! The second takes another, and then the mean with the step's start.
  subroutine correct(i, j, nx, ny, now, flux_x, flux_y, predicted, u) bind(c)
    integer, value :: i, j, nx, ny
    type(clock), intent(in) :: now(1)
    type(conserved), intent(in) :: flux_x(nx + 1, ny), flux_y(nx, ny + 1), predicted(nx, ny)
    type(conserved), intent(inout) :: u(nx, ny)
    type(conserved) :: next
    next = predicted(i, j) - now(1)%step_per_width*((flux_x(i + 1, j) - flux_x(i, j)) + (flux_y(i, j + 1) - flux_y(i, j)))
    u(i, j) = 0.5_dp*(u(i, j) + next)
  end subroutine

  real(dp) function speed(i, j, nx, ny, u) bind(c)
    integer, value :: i, j, nx, ny
    type(conserved), intent(in) :: u(nx, ny)
    speed = signal_speed(u(i, j))
  end function

  subroutine advance_clock(i, fastest, cell_width, end_time, now) bind(c)
    integer, value :: i
    real(dp), intent(in) :: fastest(1)
    real(dp), value :: cell_width, end_time
    type(clock), intent(inout) :: now(1)
    call tick(now(i), fastest(i), cell_width, end_time)
  end subroutine

  ! Each member of the result is reduced on its own.
  type(conserved) function amounts(i, j, nx, ny, u) bind(c)
    integer, value :: i, j, nx, ny
    type(conserved), intent(in) :: u(nx, ny)
    amounts = u(i, j)
  end function
end module
