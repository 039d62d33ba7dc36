! One mistake for each name on the command line. See waits.sh.
program mistakes
  use gpurt
  implicit none
  character(*), parameter :: source = &
    'GPURT_KERNEL void clear(size_t i, double* x) { x[i] = 0; }'// &
    'GPURT_KERNEL void shift(int i, int j, int by, gpurt::View<double, 2> u) { u(i + by, j) = 0; }'
  real(8), pointer :: grid(:, :) => null()
  real(8), target :: host(0:9, 3) = 1
  type(gpurt_kernel) :: kernel, shift
  type(gpurt_stream) :: stream
  character(20) :: mistake

  call get_command_argument(1, mistake)
  call gpurt_allocate(grid, [10, 3], lower=[0, 1], label='grid')
  call gpurt_check(gpurt_stream_create(stream))
  call gpurt_compile(kernel, source, 'clear')
  call gpurt_compile(shift, source, 'shift')
  ! Element (10, 2) would be (0, 3), so only a check of the index can find it.
  call gpurt_launch(shift, [10, 1], merge(1, 0, mistake == 'index'), gpurt_view(grid), lower=[0, 2])
  call gpurt_launch(kernel, merge(31, 30, mistake == 'overrun'), grid, stream=stream)
  call gpurt_copy(host, grid, stream)
  if (mistake /= 'no-wait') call gpurt_check(gpurt_stream_synchronize(stream))
  if (nint(host(2, 1)) /= 0) error stop 'wrong result'
  call gpurt_deallocate(grid)
end program
