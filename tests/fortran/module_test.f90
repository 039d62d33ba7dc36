! The Fortran interface as a user calls it. Prints TAP.
module failure_handlers
  use gpurt
  implicit none
contains
  subroutine print_failure(failure) bind(c)
    type(gpurt_failure), intent(in) :: failure
    print '(a, i0, 2a)', 'handled ', failure%error, ': ', gpurt_string(failure%message)
  end subroutine
end module

program module_test
  use, intrinsic :: iso_c_binding
  use failure_handlers
  use gpurt
  use tap
  implicit none

  if (command_argument_count() > 1) then
    if (c_associated(gpurt_set_failure_handler(c_funloc(print_failure)))) error stop 'there was a handler'
  end if
  if (command_argument_count() > 0) call gpurt_check(gpurt_set_device(-1))
  call strings()
  call allocation()
  call sections()
  call every_kind()
  call kernels()
  call teams()
  call batches()
  call large_shapes()
  call finish()

contains

  subroutine strings()
    character(12) :: padded
    padded = 'hostile'
    call holds(gpurt_probe_backend(padded(:4)) == GPURT_SUCCESS, 'text ends at its length')
    padded = 'host'
    call holds(gpurt_probe_backend(padded) == GPURT_SUCCESS, 'or at its padding')
    call holds(gpurt_probe_backend('host'//c_null_char) == GPURT_SUCCESS, 'or at a null')
    call holds(gpurt_kernel_precompile('void f(int i) {}', 'f', architecture='host') == GPURT_SUCCESS, 'no options')
    call holds(gpurt_string(c_null_ptr)//gpurt_string(['a', 'b', c_null_char, 'c'])//'.' == 'ab.', 'from C')
    call holds(gpurt_bind_local_rank() == GPURT_SUCCESS, 'no device')
    call holds(gpurt_stream_synchronize(gpurt_stream()) == GPURT_SUCCESS, 'the null stream')
  end subroutine

  subroutine allocation()
    real(c_float), pointer :: grid(:, :, :) => null(), empty(:) => null(), alias(:) => null()
    real(c_float) :: none(0)
    type(gpurt_mem_cache_stats) :: stats
    call gpurt_allocate(grid, [2, 3, 4], lower=[-1_c_int64_t, 0_c_int64_t, 5_c_int64_t], memory='pinned')
    call holds(all(lbound(grid) == [-1, 0, 5]) .and. all(ubound(grid) == [0, 2, 8]), 'bounds')
    call gpurt_deallocate(grid)
    call holds(.not. associated(grid), 'deallocating nullifies')
    call gpurt_allocate(empty, 0)
    call holds(size(empty) == 0, 'no elements')
    call gpurt_copy(empty, none)
    call gpurt_deallocate(empty)
    call gpurt_check(gpurt_mem_cache_get_stats(stats))
    call holds(stats%device_used_bytes + stats%pinned_used_bytes == 0, 'nothing is left allocated')
    call gpurt_allocate(grid, [2, 3], stat=stat, errmsg=message)
    call refused('for each of')
    call gpurt_allocate(empty, 1.5, stat=stat, errmsg=message)
    call refused('integer extent')
    call gpurt_allocate(empty, 1, memory='gpu', stat=stat, errmsg=message)
    call refused('choose device, managed')
    call gpurt_allocate(empty, 4)
    alias => empty(2:)
    call gpurt_deallocate(alias, stat, message)
    call refused('4 bytes inside')
    call gpurt_allocate(alias, [1, 1], stat=stat)
    call holds(stat > 0 .and. .not. associated(alias), 'a failed allocation nullifies')
    call gpurt_deallocate(empty)
  end subroutine

  subroutine sections()
    integer(c_int32_t), pointer :: device(:) => null(), cube(:, :, :) => null()
    integer(c_int32_t) :: host(6), three(3), whole(4, 3, 5), back(4, 3, 5), i
    host = [1, 2, 3, 4, 5, 6]
    call gpurt_allocate(device, 6)
    call gpurt_copy(device, host)
    call gpurt_copy(three, device(1:6:2))
    call holds(all(three == [1, 3, 5]), 'a section of device memory')
    call gpurt_copy(device(4:6), host(2:6:2))
    call gpurt_copy(host, device)
    call holds(all(host == [1, 2, 3, 2, 4, 6]), 'a section of host memory')
    call gpurt_copy(i, device(5))
    call holds(i == 4, 'one element')
    call gpurt_copy(host, device(6:1:-1), stat=stat, errmsg=message)
    call refused('backwards')
    call gpurt_copy(three, device, stat=stat, errmsg=message)
    call refused('one known shape')

    whole = reshape([(i, i=1, 60)], shape(whole))
    back = 0
    call gpurt_allocate(cube, shape(whole), lower=[0, 0, -5])
    call gpurt_copy(cube, whole)
    call gpurt_copy(back(1:4:3, 2:3, 1:5:2), cube(1:2, 0:2:2, -3:-1))
    call holds(all(back(1:4:3, 2:3, 1:5:2) == whole(2:3, 1:3:2, 3:5)) .and. count(back /= 0) == 12, 'a section in 3-D')
    call gpurt_deallocate(cube)
    call gpurt_deallocate(device)
  end subroutine

  subroutine every_kind()
    integer(c_int8_t), pointer :: bytes(:) => null()
    complex(c_double_complex), pointer :: z(:) => null()
    type(gpurt_kernel) :: kernel
    call gpurt_compile(kernel, 'void f(int i, int8_t a, int16_t b, int32_t c, int64_t d, float e, double g, bool on,'// &
                       'gpurt::Complex<float> h, gpurt::Complex<double> w, int8_t* bytes, gpurt::Complex<double>* z) {'// &
                       '  bytes[i] = a + b + c + d + on; z[i] = w * (e + g + h.im + ONE); }', 'f', '-DONE=1')
    call gpurt_allocate(bytes, 2, memory='mapped')
    call gpurt_allocate(z, 2, memory='managed')
    call gpurt_launch(kernel, 2, 1_c_int8_t, 2_c_int16_t, 3, 4_c_int64_t, 0.5, 0.25d0, .true., (9.0, 0.25), (1d0, 2d0), &
                      bytes, z)
    call holds(all(bytes == 11) .and. all(abs(z - (2d0, 4d0)) < 1d-15), 'scalars and arrays of every kind')
    call gpurt_deallocate(bytes)
    call gpurt_deallocate(z)
    call gpurt_check(gpurt_kernel_destroy(kernel))
  end subroutine

  subroutine kernels()
    real(c_double), pointer :: x(:, :) => null()
    real(c_float), pointer :: single(:) => null()
    real(c_double) :: total
    type(gpurt_kernel) :: kernel
    type(gpurt_stream) :: stream
    call gpurt_compile(kernel, 'int broken(', 'broken', stat=stat, errmsg=message)
    call refused('broken')
    call gpurt_compile(kernel, 'GPURT_KERNEL double count(int64_t i, double* x) { return x[i] = i + 1; }', 'count  ')
    call gpurt_check(gpurt_stream_create(stream))
    call gpurt_allocate(x, [4, 3])
    call gpurt_allocate(single, 4)
    call gpurt_reduce(kernel, GPURT_REDUCE_SUM, total, 4, x(:, 2), stream=stream)
    call holds(nint(total) == 10, 'a reduction over a column')
    call gpurt_launch(kernel, 0, x(1:0, 1), stat=stat)
    call holds(stat == 0, 'an empty launch')
    call gpurt_launch(kernel, 3, x(1, :), stat=stat, errmsg=message)
    call refused('section with gaps')
    call gpurt_launch(kernel, 4, single, stat=stat, errmsg=message)
    call refused('is float*, but the function takes double*')
    call gpurt_launch(kernel, 4, 'text', stat=stat, errmsg=message)
    call refused('argument 1 is not')
    call gpurt_deallocate(x)
    call gpurt_deallocate(single)
    call gpurt_check(gpurt_stream_destroy(stream))
    call gpurt_check(gpurt_kernel_destroy(kernel))
  end subroutine

  subroutine teams()
    type(gpurt_kernel) :: count_up
    real(c_double), pointer :: x(:, :) => null()
    real(c_double) :: host(3, 2)
    call gpurt_compile(count_up, 'void count_up(const gpurt::Team& team, double* x, int n) {'// &
                       'auto row = team.scratch<int>(n); team.forEach(n, [&](int i) { row[i] = team.index() + 1; });'// &
                       'team.scan(n, [&](int i) { return row[i]; }, [&](int i, long k) { x[team.index() * n + i] = k; }); }', &
                       'count_up')
    call gpurt_allocate(x, [3, 2])
    call gpurt_launch_teams(count_up, 2, 12_c_size_t, x, 3, team_size=4)
    call gpurt_copy(host, x)
    call holds(all(nint(host) == reshape([0, 1, 2, 0, 2, 4], [3, 2])), 'teams')
    call gpurt_launch_teams(count_up, 2, 50000, x, 3, stat=stat, errmsg=message)
    call refused('48128')
    call gpurt_launch_teams(count_up, 2, 12d0, x, 3, stat=stat, errmsg=message)
    call refused('the bytes of scratch must be an integer')
    call gpurt_deallocate(x)
    call gpurt_check(gpurt_kernel_destroy(count_up))
  end subroutine

  subroutine batches()
    real(c_double), pointer :: x(:) => null(), total(:) => null()
    real(c_double) :: last
    type(gpurt_kernel) :: add
    type(gpurt_batch) :: batch
    type(gpurt_stream) :: stream
    integer :: step
    call gpurt_compile(add, 'GPURT_KERNEL double add(int i, int step, double* x) { return x[i] += step; }', 'add')
    call gpurt_allocate(x, 1000)
    call gpurt_allocate(total, 1)
    call gpurt_fill(x, 0d0)
    call gpurt_check(gpurt_batch_create(batch))
    call gpurt_check(gpurt_stream_create(stream))
    do step = 1, 10
      if (step <= 5) call gpurt_check(gpurt_batch_begin(batch))
      if (step > 5) call gpurt_check(gpurt_batch_begin(batch, stream))
      call gpurt_check(gpurt_region_begin('step  '))
      call gpurt_launch(add, 1000, step, x)
      call gpurt_reduce_into(add, GPURT_REDUCE_SUM, total(1), 1000, 1, x)
      call gpurt_check(gpurt_region_end())
      call gpurt_check(gpurt_batch_end(batch))
    end do
    call gpurt_copy(last, total(1))
    call holds(nint(last) == 65000, 'steps in a batch')
    call gpurt_check(gpurt_batch_end(batch), stat, message)
    call refused('not open')
    call gpurt_check(gpurt_stream_destroy(stream))
    call gpurt_check(gpurt_batch_destroy(batch))
    call gpurt_deallocate(x)
    call gpurt_deallocate(total)
    call gpurt_check(gpurt_kernel_destroy(add))
  end subroutine

  subroutine large_shapes()
    integer(c_int8_t), pointer :: big(:, :, :) => null()
    integer(c_int8_t) :: last
    call gpurt_allocate(big, [huge(0), huge(0), huge(0)], stat=stat, errmsg=message)
    call refused('overflows')
    call gpurt_allocate(big, [2048, 2048, 1024], stat=stat)
    if (stat == GPURT_ERROR_OUT_OF_MEMORY) then
      call holds(.true., '2^32 elements # SKIP needs 4 GiB')
      return
    end if
    call gpurt_copy(big(2048, 2048, 1024), 7_c_int8_t)
    call gpurt_copy(last, big(2048, 2048, 1024))
    call holds(size(big, kind=c_int64_t) == 2_c_int64_t**32 .and. last == 7, '2^32 elements')
    call gpurt_deallocate(big)
  end subroutine
end program
