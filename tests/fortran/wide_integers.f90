! Compiled with -fdefault-integer-8, unlike the module. Stops at the first wrong result.
program wide_integers
  use gpurt
  implicit none
  character(*), parameter :: source = 'GPURT_KERNEL double f(size_t i, const double* x) { return x[i]; }'// &
                                      'GPURT_KERNEL double g(int i, gpurt::View<double, 1> x) { return x(i); }'
  real(8), pointer :: device(:) => null()
  real(8) :: x(3) = [1, 2, 3], total, totals(1)
  type(gpurt_kernel) :: scale, element, viewed
  integer :: stat
  character(400) :: message

  if (storage_size(stat) /= 64) error stop 'the default integer is not wide'
  call gpurt_compile(scale, 'GPURT_KERNEL void f(size_t i, bool on, int64_t a, double* x) { if (on) x[i] *= a; }', 'f', stat=stat)
  call succeeded()
  call gpurt_compile(element, source, 'f', stat=stat)
  call succeeded()
  call gpurt_compile(viewed, source, 'g')
  call gpurt_allocate(device, size(x), lower=0, stat=stat)
  call succeeded()
  call gpurt_copy(device, x, stat=stat)
  call succeeded()
  call gpurt_launch(scale, size(x), .true., 10, device, stat=stat)
  call succeeded()
  call gpurt_reduce(element, GPURT_REDUCE_SUM, total, size(x), device, stat=stat)
  call succeeded()
  if (nint(total) /= 60 .or. lbound(device, 1) /= 0) error stop 'wrong result'

  call gpurt_deallocate(device)
  call gpurt_allocate(device, 3, lower=-1, label='device', stat=stat)
  call succeeded()
  call gpurt_fill(device, 2d0, stat=stat)
  call succeeded()
  call gpurt_reduce_into(viewed, GPURT_REDUCE_SUM, device(1), 2, gpurt_view(device(-1:0), lower=0), stat=stat)
  call succeeded()
  call gpurt_reduce(viewed, GPURT_REDUCE_SUM, total, 3, gpurt_view(device), lower=-1, stat=stat)
  call succeeded()
  if (nint(total) /= 8) error stop 'wrong sum over a range'
  call gpurt_reduce(viewed, GPURT_REDUCE_SUM, total, [2], gpurt_view(device), stat=stat)
  call succeeded()
  call gpurt_reduce(viewed, [GPURT_REDUCE_MAX], totals, [2], gpurt_view(device), stat=stat)
  call succeeded()
  if (nint(total) /= 6 .or. nint(totals(1)) /= 4) error stop 'wrong result over a box'

  call gpurt_copy(device, x(1:2), stat=stat, errmsg=message)
  if (stat /= GPURT_ERROR_INVALID_VALUE .or. index(message, 'shape') == 0) error stop 'the refusal was lost'
  call gpurt_deallocate(device, stat=stat)
  call succeeded()
  call gpurt_check(gpurt_kernel_destroy(scale), stat)
  call succeeded()
  call gpurt_check(gpurt_kernel_destroy(element))
  call gpurt_check(gpurt_kernel_destroy(viewed))

contains

  subroutine succeeded()
    if (stat /= 0) error stop 'a call failed'
    stat = -1
  end subroutine
end program
