! The heat equation on a square whose edge is held at zero. Built by a plain Fortran compiler.
program heat
  use, intrinsic :: iso_c_binding, only: c_double, c_new_line
  use gpurt
  implicit none
  character(*), parameter :: source = &
    'GPURT_KERNEL void step(int i, int j, int n, const double* u, double* next) {'//c_new_line// &
    '  const int row = n + 2, at = j * row + i;'//c_new_line// &
    '  next[at] = u[at] + 0.2 * (u[at - 1] + u[at + 1] + u[at - row] + u[at + row] - 4 * u[at]);'//c_new_line// &
    '}'//c_new_line// &
    'GPURT_KERNEL double value(size_t i, const double* u) { return u[i]; }'
  integer, parameter :: n = 127, steps = 500
  real(c_double), parameter :: pi = acos(-1d0)
  real(c_double), pointer :: u(:, :) => null(), next(:, :) => null()
  real(c_double), allocatable :: start(:, :)
  real(c_double) :: peak, expected
  type(gpurt_kernel) :: step, value
  integer :: i, j, t

  allocate (start(0:n + 1, 0:n + 1), source=0d0)
  do concurrent(i=1:n, j=1:n)
    start(i, j) = sin(pi*i/(n + 1))*sin(pi*j/(n + 1))
  end do
  call gpurt_allocate(u, [n + 2, n + 2], lower=[0, 0])
  call gpurt_allocate(next, [n + 2, n + 2], lower=[0, 0])
  call gpurt_copy(u, start)
  call gpurt_copy(next, u)

  call gpurt_compile(step, source, 'step')
  call gpurt_compile(value, source, 'value')
  do t = 1, steps/2
    call gpurt_launch(step, [n, n], n, u, next, lower=[1, 1])
    call gpurt_launch(step, [n, n], n, next, u, lower=[1, 1])
  end do
  call gpurt_reduce(value, GPURT_REDUCE_MAX, peak, size(u), u)

  ! This wave keeps its shape, and shrinks by a known factor in each step.
  expected = (1 - 0.8d0*(1 - cos(pi/(n + 1))))**steps
  print '(2(a, f14.12), 2a)', 'peak ', peak, ', expected ', expected, ', on ', gpurt_string(gpurt_backend_name())
  if (abs(peak - expected) > 1d-12) error stop 'the peak is wrong'

  deallocate (start)
  call gpurt_deallocate(u)
  call gpurt_deallocate(next)
  call gpurt_check(gpurt_kernel_destroy(step))
  call gpurt_check(gpurt_kernel_destroy(value))
end program
