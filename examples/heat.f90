! The heat equation on a square whose edge is held at zero. Built by a plain Fortran compiler.
program heat
  use gpurt
  implicit none
  character(*), parameter :: source = &
    'using Grid = gpurt::View<double, 2>;'// &
    'GPURT_KERNEL void step(int64_t i, int64_t j, Grid u, Grid next) {'// &
    '  next(i, j) = u(i, j) + 0.2 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4 * u(i, j));'// &
    '}'// &
    'GPURT_KERNEL double value(int64_t i, int64_t j, Grid u) { return u(i, j); }'
  integer, parameter :: n = 127, steps = 500
  real(8), parameter :: h = acos(-1d0)/(n + 1)
  real(8), pointer :: u(:, :) => null(), next(:, :) => null()
  real(8) :: peak, expected
  type(gpurt_kernel) :: step, value
  type(gpurt_batch) :: batch
  integer :: i, j, t

  call gpurt_allocate(u, [n + 2, n + 2], lower=[0, 0], label='u')
  call gpurt_allocate(next, [n + 2, n + 2], lower=[0, 0], label='next')
  call gpurt_fill(u, 0d0)
  call gpurt_fill(next, 0d0)
  call gpurt_copy(u(1:n, 1:n), reshape([((sin(i*h)*sin(j*h), i=1, n), j=1, n)], [n, n]))

  call gpurt_compile(step, source, 'step')
  call gpurt_compile(value, source, 'value')
  ! Inside a batch the launches do not wait, and a GPU replays them as a graph.
  call gpurt_check(gpurt_batch_create(batch))
  call gpurt_check(gpurt_batch_begin(batch))
  do t = 1, steps/2
    call gpurt_launch(step, [n, n], gpurt_view(u), gpurt_view(next), lower=[1, 1])
    call gpurt_launch(step, [n, n], gpurt_view(next), gpurt_view(u), lower=[1, 1])
  end do
  call gpurt_check(gpurt_batch_end(batch))
  call gpurt_check(gpurt_batch_destroy(batch))
  call gpurt_reduce(value, GPURT_REDUCE_MAX, peak, [n, n], gpurt_view(u), lower=[1, 1])

  ! This wave keeps its shape, and shrinks by a known factor in each step.
  expected = (1 - 0.8d0*(1 - cos(h)))**steps
  print '(2(a, f14.12), 2a)', 'peak ', peak, ', expected ', expected, ', on ', gpurt_string(gpurt_backend_name())
  if (abs(peak - expected) > 1d-12) error stop 'the peak is wrong'

  call gpurt_deallocate(u)
  call gpurt_deallocate(next)
  call gpurt_check(gpurt_kernel_destroy(step))
  call gpurt_check(gpurt_kernel_destroy(value))
end program
