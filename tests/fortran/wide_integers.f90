! Compiled with -fdefault-integer-8, unlike the module. Stops at the first wrong result.
program wide_integers
  use gpurt
  implicit none
  real(8), pointer :: device(:) => null()
  real(8) :: x(3) = [1, 2, 3], total
  type(gpurt_kernel) :: scale, element
  integer :: stat
  character(400) :: message

  if (storage_size(stat) /= 64) error stop 'the default integer is not wide'
  call gpurt_compile(scale, 'GPURT_KERNEL void f(size_t i, bool on, int64_t a, double* x) { if (on) x[i] *= a; }', 'f', stat=stat)
  call succeeded()
  call gpurt_compile(element, 'GPURT_KERNEL double f(size_t i, const double* x) { return x[i]; }', 'f', stat=stat)
  call succeeded()
  call gpurt_allocate(device, size(x), lower=0, stat=stat)
  call succeeded()
  call gpurt_copy(device, x, stat=stat)
  call succeeded()
  call gpurt_launch(scale, size(x), .true., 10, device, stat=stat)
  call succeeded()
  call gpurt_reduce(element, GPURT_REDUCE_SUM, total, size(x), device, stat=stat)
  call succeeded()
  if (nint(total) /= 60 .or. lbound(device, 1) /= 0) error stop 'wrong result'

  call gpurt_copy(device, x(1:2), stat=stat, errmsg=message)
  if (stat /= GPURT_ERROR_INVALID_VALUE .or. index(message, 'shape') == 0) error stop 'the refusal was lost'
  call gpurt_deallocate(device, stat=stat)
  call succeeded()
  call gpurt_check(gpurt_kernel_destroy(scale), stat)
  call succeeded()
  call gpurt_check(gpurt_kernel_destroy(element))

contains

  subroutine succeeded()
    if (stat /= 0) error stop 'a call failed'
    stat = -1
  end subroutine
end program
