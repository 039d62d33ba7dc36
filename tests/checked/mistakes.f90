! One mistake for each name on the command line. See waits.sh.
program mistakes
  use gpurt
  implicit none
  real(8), pointer :: grid(:, :) => null()
  real(8), target :: host(0:9, 3)
  type(gpurt_kernel) :: kernel
  type(gpurt_stream) :: stream
  character(20) :: mistake

  call get_command_argument(1, mistake)
  call gpurt_allocate(grid, [10, 3], lower=[0, 1])
  call gpurt_check(gpurt_stream_create(stream))
  call gpurt_compile(kernel, 'GPURT_KERNEL void clear(size_t i, double* x) { x[i] = 0; }', 'clear')
  call gpurt_launch(kernel, merge(31, 30, mistake == 'overrun'), grid, stream=stream)
  call gpurt_copy(host, grid, stream)
  if (mistake /= 'no-wait') call gpurt_check(gpurt_stream_synchronize(stream))
  if (nint(host(2, 1)) /= 0) error stop 'wrong result'
  call gpurt_deallocate(grid)
end program
