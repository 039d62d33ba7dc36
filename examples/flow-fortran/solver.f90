! The arrays, and the launches of a time step: second-order finite volumes on square cells.
module flow_solver
  use, intrinsic :: iso_c_binding, only: c_ptr
  use gpurt
  use euler
  implicit none
  private
  public :: problem, solver, steps_in_run

  ! The steps between two looks at the clock, each of which makes the host wait.
  integer, parameter :: steps_in_run = 20

  type :: problem
    integer :: nx, ny  ! at least 2 each
    real(dp) :: cell_width
    logical :: has_walls_x, has_walls_y  ! without them, the axis is periodic
    real(dp) :: end_time
  end type

  type :: solver
    type(problem) :: setup
    ! Only kernels read these, so an address is all that the host needs.
    type(c_ptr) :: state, predicted, primitives, flux_x, flux_y, now
    real(dp), pointer :: fastest(:) => null()
    type(gpurt_kernel) :: find_primitives, fill_ghosts_x, fill_ghosts_y, find_fluxes_x, find_fluxes_y
    type(gpurt_kernel) :: predict, correct, speed, advance_clock, amounts
  contains
    procedure :: start, step, read_clock, means, finish
  end type

contains

  subroutine start(self, setup, initial)
    class(solver), intent(out) :: self
    type(problem), intent(in) :: setup
    type(conserved), intent(in) :: initial(setup%nx, setup%ny)
    associate (nx => setup%nx, ny => setup%ny)
      self%setup = setup
      call gpurt_allocate(self%state, [nx, ny], mold=initial, label='state')
      call gpurt_allocate(self%predicted, [nx, ny], mold=initial, label='predicted state')
      call gpurt_allocate(self%primitives, [nx + 4, ny + 4], mold=primitive(0, 0, 0, 0), label='primitives')
      call gpurt_allocate(self%flux_x, [nx + 1, ny], mold=initial, label='flux in x')
      call gpurt_allocate(self%flux_y, [nx, ny + 1], mold=initial, label='flux in y')
    end associate
    call gpurt_allocate(self%now, 1, mold=clock(), label='clock')
    call gpurt_allocate(self%fastest, 1, label='fastest signal')
    call gpurt_copy(self%state, initial)
    call gpurt_copy(self%now, clock())

    call gpurt_find(self%find_primitives, 'find_primitives')
    call gpurt_find(self%fill_ghosts_x, 'fill_ghosts_x')
    call gpurt_find(self%fill_ghosts_y, 'fill_ghosts_y')
    call gpurt_find(self%find_fluxes_x, 'find_fluxes_x')
    call gpurt_find(self%find_fluxes_y, 'find_fluxes_y')
    call gpurt_find(self%predict, 'predict')
    call gpurt_find(self%correct, 'correct')
    call gpurt_find(self%speed, 'speed')
    call gpurt_find(self%advance_clock, 'advance_clock')
    call gpurt_find(self%amounts, 'amounts')
  end subroutine

  ! It returns nothing to the host, so in a batch it does not wait. Even the time step stays on the device.
  subroutine step(self)
    class(solver), intent(in) :: self
    associate (nx => self%setup%nx, ny => self%setup%ny)
      call gpurt_reduce_into(self%speed, GPURT_REDUCE_MAX, self%fastest(1), [nx, ny], nx, ny, self%state, lower=[1, 1])
      call gpurt_launch(self%advance_clock, 1, self%fastest, self%setup%cell_width, self%setup%end_time, self%now, lower=1)
      call find_fluxes(self, self%state)
      call gpurt_launch(self%predict, [nx, ny], nx, ny, self%now, self%flux_x, self%flux_y, self%state, self%predicted, &
                        lower=[1, 1])
      call find_fluxes(self, self%predicted)
      call gpurt_launch(self%correct, [nx, ny], nx, ny, self%now, self%flux_x, self%flux_y, self%predicted, self%state, &
                        lower=[1, 1])
    end associate
  end subroutine

  subroutine find_fluxes(self, u)
    type(solver), intent(in) :: self
    type(c_ptr), intent(in) :: u
    associate (nx => self%setup%nx, ny => self%setup%ny, w => self%primitives)
      call gpurt_launch(self%find_primitives, [nx, ny], nx, ny, u, w, lower=[1, 1])
      call gpurt_launch(self%fill_ghosts_x, [2, ny], nx, ny, self%setup%has_walls_x, w, lower=[-1, 1])
      call gpurt_launch(self%fill_ghosts_x, [2, ny], nx, ny, self%setup%has_walls_x, w, lower=[nx + 1, 1])
      call gpurt_launch(self%fill_ghosts_y, [nx, 2], nx, ny, self%setup%has_walls_y, w, lower=[1, -1])
      call gpurt_launch(self%fill_ghosts_y, [nx, 2], nx, ny, self%setup%has_walls_y, w, lower=[1, ny + 1])
      call gpurt_launch(self%find_fluxes_x, [nx + 1, ny], nx, ny, w, self%flux_x, lower=[1, 1])
      call gpurt_launch(self%find_fluxes_y, [nx, ny + 1], nx, ny, w, self%flux_y, lower=[1, 1])
    end associate
  end subroutine

  type(clock) function read_clock(self)
    class(solver), intent(in) :: self
    call gpurt_copy(read_clock, self%now)
  end function

  ! The mean of each conserved quantity over the grid.
  type(conserved) function means(self)
    class(solver), intent(in) :: self
    real(dp) :: sums(4)
    associate (nx => self%setup%nx, ny => self%setup%ny)
      call gpurt_reduce(self%amounts, spread(GPURT_REDUCE_SUM, 1, 4), sums, [nx, ny], nx, ny, self%state, lower=[1, 1])
      means = 1/(real(nx, dp)*ny)*conserved(sums(1), sums(2), sums(3), sums(4))
    end associate
  end function

  subroutine finish(self)
    class(solver), intent(inout) :: self
    type(gpurt_kernel) :: kernels(10)
    integer :: k
    call gpurt_deallocate(self%state)
    call gpurt_deallocate(self%predicted)
    call gpurt_deallocate(self%primitives)
    call gpurt_deallocate(self%flux_x)
    call gpurt_deallocate(self%flux_y)
    call gpurt_deallocate(self%now)
    call gpurt_deallocate(self%fastest)
    kernels = [self%find_primitives, self%fill_ghosts_x, self%fill_ghosts_y, self%find_fluxes_x, self%find_fluxes_y, &
               self%predict, self%correct, self%speed, self%advance_clock, self%amounts]
    do k = 1, size(kernels)
      call gpurt_check(gpurt_kernel_destroy(kernels(k)))
    end do
  end subroutine
end module
