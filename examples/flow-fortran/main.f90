! Simulates compressible flow in two dimensions, and checks what must be conserved.
program flow
  use, intrinsic :: ieee_arithmetic, only: ieee_is_nan
  use, intrinsic :: iso_fortran_env, only: error_unit, int64
  use gpurt
  use euler
  use flow_solver
  implicit none
  character(:), allocatable :: name
  type(problem) :: setup
  type(solver) :: gas
  type(conserved) :: before, change
  type(clock) :: now
  integer(int64) :: started, ended, ticks_in_second

  call read_arguments()
  call gas%start(setup, initial_state())
  print '(i0, a, i0, 2a)', setup%nx, ' x ', setup%ny, ' cells on ', gpurt_string(gpurt_backend_name())
  before = gas%means()

  call system_clock(started, ticks_in_second)
  call run_to_end()
  call system_clock(ended)
  print '(i0, a, f8.3, a)', now%steps, ' steps in', real(ended - started, dp)/ticks_in_second, ' s'

  change = gas%means() - before
  call check_conserved('mass', change%mass)
  call check_conserved('energy', change%energy)
  ! A wall pushes on the gas.
  if (.not. setup%has_walls_x) call check_conserved('momentum in x', change%momentum_x)
  if (.not. setup%has_walls_y) call check_conserved('momentum in y', change%momentum_y)
  call gas%finish()

contains

  subroutine read_arguments()
    character(80) :: text
    integer :: cells, status
    call get_command_argument(1, text)
    name = trim(text)
    if (name == '') name = 'kelvin-helmholtz'
    cells = 256
    call get_command_argument(2, text)
    status = verify(text, '0123456789 ')
    if (text /= '' .and. status == 0) read (text, *, iostat=status) cells
    if (status /= 0 .or. cells < 8 .or. cells > 16384) call refuse('the number of cells must be a whole number from 8 to 16384')
    select case (name)
    case ('kelvin-helmholtz'); setup = problem(cells, cells, 1.0_dp/cells, .false., .false., 1.2_dp)
    case ('sod'); setup = problem(cells, max(cells/8, 2), 1.0_dp/cells, .true., .false., 0.2_dp)
    case default; call refuse('there is no problem "'//name//'"')
    end select
    call get_command_argument(3, text)
    status = verify(text, '0123456789.eEdD+- ')
    if (text /= '' .and. status == 0) read (text, *, iostat=status) setup%end_time
    if (status /= 0 .or. .not. (setup%end_time > 0 .and. setup%end_time < huge(1.0_dp))) &
      call refuse('the time must be a number above 0')
    if (command_argument_count() > 3) call refuse('there are too many arguments')
  end subroutine

  subroutine refuse(reason)
    character(*), intent(in) :: reason
    write (error_unit, '(a)') 'flow: '//reason, 'Usage: flow [kelvin-helmholtz | sod] [CELLS] [TIME]'
    stop 2, quiet=.true.
  end subroutine

  function initial_state() result(u)
    type(conserved), allocatable :: u(:, :)
    integer :: i, j
    allocate (u(setup%nx, setup%ny))
    do j = 1, setup%ny
      do i = 1, setup%nx
        u(i, j) = conserved_of(initial_gas((i - 0.5_dp)*setup%cell_width, (j - 0.5_dp)*setup%cell_width))
      end do
    end do
  end function

  ! Sod's shock tube is gas at rest with a jump halfway. The other is a dense band that slides through lighter gas, with
  ! edges that are nudged and roll up.
  type(primitive) function initial_gas(x, y)
    real(dp), intent(in) :: x, y
    real(dp), parameter :: edge_width = 0.004_dp, turn = 2*acos(-1.0_dp)
    real(dp) :: past_edge, in_band, waves
    if (name == 'sod') then
      initial_gas = merge(primitive(1, 0, 0, 1), primitive(0.125_dp, 0, 0, 0.1_dp), x < 0.5_dp)
    else
      past_edge = abs(y - 0.5_dp) - 0.25_dp
      in_band = 0.5_dp - 0.5_dp*tanh(past_edge/edge_width)
      waves = sin(3*turn*x) + 0.3_dp*sin(turn*(2*x + y))
      initial_gas = primitive(1 + in_band, in_band - 0.5_dp, 0.03_dp*waves*exp(-200*past_edge**2), 2.5_dp)
    end if
  end function

  ! Inside the batch no launch waits, and a GPU replays them as a graph.
  subroutine run_to_end()
    integer, parameter :: reports = 10
    type(gpurt_batch) :: batch
    integer :: k, reported
    call gpurt_check(gpurt_batch_create(batch))
    reported = 0
    do while (now%time < setup%end_time)
      call gpurt_check(gpurt_batch_begin(batch))
      do k = 1, steps_in_run
        call gas%step()
      end do
      call gpurt_check(gpurt_batch_end(batch))
      now = gas%read_clock()
      if (ieee_is_nan(now%time)) error stop 'the pressure or the density has become negative'
      if (int(now%time/setup%end_time*reports) == reported) cycle
      reported = int(now%time/setup%end_time*reports)
      print '(a, i6, a, f9.4)', 'step ', now%steps, '  time ', now%time
    end do
    call gpurt_check(gpurt_batch_destroy(batch))
  end subroutine

  ! Both problems have means of about 1, and each step may round them.
  subroutine check_conserved(quantity, difference)
    character(*), intent(in) :: quantity
    real(dp), intent(in) :: difference
    real(dp) :: allowed
    allowed = 1e-14_dp + 1e-16_dp*now%steps
    print '(3a, es8.1, a, es7.1)', 'mean ', quantity, ' changed by ', difference, ', allowed ', allowed
    if (.not. abs(difference) <= allowed) error stop quantity//' is not conserved'
  end subroutine
end program
