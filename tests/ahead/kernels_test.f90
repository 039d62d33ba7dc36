! Kernels in Fortran, on whichever back end runs, against plain calls of the same procedures.
program kernels_test
  use, intrinsic :: iso_c_binding
  use gpurt
  use clouds, only: cloud_column, cloud_options, set_cloud_constants
  use kernels
  use physics
  use tap
  implicit none
  type(gpurt_kernel) :: kernel
  type(gpurt_stream) :: stream
  integer :: i, j

  call gpurt_check(gpurt_stream_create(stream))
  call boxes_and_reductions()
  call module_variables()
  call derived_types()
  call addresses()
  call all_arguments()
  call maths()
  call column()
  call names()
  call gpurt_check(gpurt_kernel_destroy(kernel))
  call gpurt_check(gpurt_stream_destroy(stream))
  call finish()

contains

  subroutine choose(name)
    character(*), intent(in) :: name
    call gpurt_check(gpurt_kernel_destroy(kernel))
    call gpurt_find(kernel, name)
  end subroutine

  elemental logical function is_close(found, expected, tolerance)
    real(dp), intent(in) :: found, expected, tolerance
    is_close = abs(found - expected) <= tolerance*abs(expected)
  end function

  subroutine boxes_and_reductions()
    integer, parameter :: low = -3, high = 300, n = high - low + 1
    real(dp), allocatable :: start(:, :), expected(:, :), found(:, :)
    real(dp), pointer :: u(:, :) => null(), next(:, :) => null()
    real(c_float), pointer :: values(:) => null(), ends(:) => null()
    real(c_float) :: both(2)
    integer, pointer :: numbers(:, :, :, :) => null()
    integer :: counted(2, 3, 2, 2)
    real(dp) :: total
    allocate (start(low - 1:high + 1, low - 1:high + 1))
    do concurrent(i=low - 1:high + 1, j=low - 1:high + 1)
      start(i, j) = modulo(7*i + i*j, 64)
    end do
    expected = start
    found = start
    do j = low, high
      do i = low, high
        call smooth(i, j, low, high, start, expected)
      end do
    end do
    call gpurt_allocate(u, shape(start))
    call gpurt_allocate(next, shape(start))
    call gpurt_copy(u, start)
    call gpurt_copy(next, start)
    call choose('smooth')
    call gpurt_launch(kernel, [n, n], low, high, u, next, lower=[low, low])
    call gpurt_copy(found, next)
    call holds(all(is_close(found, expected, 0d0)), 'a stencil with any bounds, and a helper in another file')

    call choose('height')
    call gpurt_reduce(kernel, GPURT_REDUCE_SUM, total, [n, n], low - 1, high + 1, next, lower=[low, low])
    call holds(is_close(total, sum(expected(low:high, low:high)), 0d0), 'a sum over a box')
    call gpurt_reduce(kernel, GPURT_REDUCE_MAX, total, 5, 7, low - 1, high + 1, next, stream=stream)
    call holds(is_close(total, maxval(expected(0:4, 7)), 0d0), 'a maximum along a row, whose index is then an argument')
    call gpurt_launch(kernel, [n, n], low, high, 1.0, stat=stat, errmsg=message)
    call refused('gpurt_launch: argument 3 of height (not counting indices) is a scalar of real(4), but it takes "u", an array')
    call gpurt_launch(kernel, [n, n], low, high, gpurt_view(u), stat=stat, errmsg=message)
    call refused('pass the array itself')
    call gpurt_launch(kernel, [2_c_int64_t**31, 1_c_int64_t], low, high, u, lower=[1, 1], stat=stat, errmsg=message)
    call refused('declare it integer(8)')

    call gpurt_allocate(values, 100000)
    call gpurt_allocate(ends, 2)
    call gpurt_copy(values, [(real(abs(i - 777), c_float), i=1, size(values))])
    call choose('both_ends')
    call gpurt_reduce_into(kernel, [GPURT_REDUCE_MIN, GPURT_REDUCE_MAX], ends, size(values), values, stream=stream)
    call gpurt_copy(both, ends)
    call holds(all(nint(both) == [0, 99223]), 'a derived type is reduced member by member')

    call gpurt_allocate(numbers, shape(counted))
    call choose('number_points')
    call gpurt_launch(kernel, shape(counted), numbers, lower=[1, -1, 1, 1])
    call gpurt_copy(counted, numbers)
    call holds(counted(2, 1, 1, 2) == 2092 .and. sum(counted) == 39636, 'four indices of three kinds')
    call gpurt_deallocate(u)
    call gpurt_deallocate(next)
    call gpurt_deallocate(values)
    call gpurt_deallocate(ends)
    call gpurt_deallocate(numbers)
  end subroutine

  ! Each launch must see the values of its own moment, also where the work is held back.
  subroutine module_variables()
    real(dp), pointer :: speed(:) => null()
    real(dp) :: expected(100), found(100)
    type(gpurt_batch) :: batch
    integer :: mode, turn, way
    common /choices/ mode
    character(*), parameter :: ways(3) = [character(11) :: 'at once', 'on a stream', 'in a batch']
    call choose('fall')
    call gpurt_allocate(speed, 100)
    call gpurt_check(gpurt_batch_create(batch))
    mode = 0
    table = 0
    call set_drag(0.5_dp)
    do way = 1, 3
      expected = 8
      call gpurt_fill(speed, 8.0_dp)
      do turn = 1, 18
        if (way == 3 .and. mod(turn, 3) == 1) call gpurt_check(gpurt_batch_begin(batch))
        select case (turn)
        case (2); gravity = 1.5_dp*way
        case (4); table(37) = way
        case (5); call set_drag(0.125_dp*way)
        case (7); tuned%offset = [5, 3*way]
        case (8); mode = way
        case (17); tuned%on = .not. tuned%on
        end select
        call gpurt_launch(kernel, 100, speed, lower=1, stream=merge(stream, gpurt_stream(), way == 2))
        do i = 1, 100
          call fall(i, expected)
        end do
        if (way == 3 .and. mod(turn, 3) == 0) call gpurt_check(gpurt_batch_end(batch))
      end do
      gravity = -1
      call gpurt_copy(found, speed)
      call holds(all(is_close(found, expected, 1d-14)), 'module variables and a common block, '//trim(ways(way)))
    end do
    call choose('pull_on')
    call gpurt_reduce(kernel, GPURT_REDUCE_SUM, found(1), 4)
    call holds(nint(found(1)) == -6, 'also one that a type-bound procedure reads')
    call gpurt_check(gpurt_batch_destroy(batch))
    call gpurt_deallocate(speed)
  end subroutine

  subroutine derived_types()
    integer, parameter :: n = 6
    type(particle) :: found(n), expected(n)
    type(particle), pointer :: particles(:) => null()
    type(pair), target :: pairs(n)
    type(c_ptr) :: block
    real(dp), pointer :: factors(:) => null()
    real(dp), target :: host_factors(n)
    logical, pointer :: chosen(:) => null()
    logical(c_bool), pointer :: moved(:) => null()
    logical(c_bool) :: found_moved(n), expected_moved(n)
    type(settings) :: how
    expected = [(particle([i, 2*i, 3*i], 0, i /= 4), i=1, n)]
    host_factors = [(i, i=1, n)]
    call gpurt_allocate(block, n, mold=expected, label='particles')
    call c_f_pointer(block, particles, [n])
    call gpurt_allocate(factors, n)
    call gpurt_allocate(chosen, n)
    call gpurt_allocate(moved, n)
    call gpurt_copy(particles, expected)
    call gpurt_copy(factors, host_factors)
    call gpurt_fill(chosen, .true.)
    call gpurt_fill(chosen(2:2), .false.)
    how = settings(-3, particle([1, 10, 100], 0, .true.), (7, 8), c_loc(factors))
    call choose('push')
    call gpurt_launch(kernel, n, n, how, pair(2, 32), (0.0, 500.0), .false., .true., chosen, particles, moved, lower=1)
    call gpurt_launch(kernel, n, n, how, pair(2, 32), (0.0, 1.0), .false., .true., chosen, pairs, moved, stat=stat, errmsg=message)
    call refused('is an array of a derived type of 8 bytes, but it takes "particles", an array of type(particle)')
    call gpurt_copy(found, particles)
    call gpurt_copy(found_moved, moved)
    how%factors = c_loc(host_factors)
    do i = 1, n
      call push(i, n, how, pair(2, 32), (0.0, 500.0), .false., .true._c_bool, [(j /= 2, j=1, n)], expected, expected_moved)
    end do
    call holds(all([(all(is_close(found(i)%place, expected(i)%place, 0d0)), i=1, n)]) .and. nint(found(3)%place(2)) == 186, &
               'derived types by value, by reference and in arrays')
    call holds(all(nint(found%charge) == [537, 0, 537, 0, 537, 537]), 'complex numbers by value')
    call holds(logical(all(found_moved .eqv. expected_moved)) .and. count(found_moved) == 4, 'logicals of two kinds')
    call gpurt_deallocate(block)
    call gpurt_deallocate(factors)
    call gpurt_deallocate(chosen)
    call gpurt_deallocate(moved)
  end subroutine

  subroutine addresses()
    type(c_ptr) :: block
    integer, pointer :: last(:) => null()
    real(dp), pointer :: a(:) => null(), b(:) => null()
    real(dp) :: sums(2)
    integer :: found(6)
    call gpurt_allocate(block, 5, mold=0)
    call gpurt_allocate(last, 1)
    call choose('store_through')
    call gpurt_launch(kernel, 5, block, last, lower=1)
    call gpurt_copy(found(:5), block)
    call gpurt_copy(found(6:), last)
    call holds(all(found == [1, 4, 9, 16, 25, -1]), 'a type(c_ptr), and a scalar that is changed')

    call gpurt_allocate(a, 1)
    call gpurt_allocate(b, 1)
    call gpurt_fill(a, 1d0)
    call gpurt_fill(b, 10d0)
    call choose('add_crosswise')
    call gpurt_launch(kernel, 1, 1, 1, a, b)
    call gpurt_copy(sums(1:1), a)
    call gpurt_copy(sums(2:2), b)
    call holds(all(nint(sums) == [11, 21]), 'a helper that is called with its arguments swapped')
    call gpurt_deallocate(block)
    call gpurt_deallocate(last)
    call gpurt_deallocate(a)
    call gpurt_deallocate(b)
  end subroutine

  subroutine all_arguments()
    integer(c_int16_t) :: w(127)
    integer, pointer :: total(:) => null()
    integer :: found(1)
    w = [(int(mod(i*i, 101), c_int16_t), i=1, 127)]
    call gpurt_allocate(total, 1)
    call choose('take_all')
    call gpurt_launch(kernel, 1, total, &
      w(1), w(2), w(3), w(4), w(5), w(6), w(7), w(8), w(9), w(10), w(11), w(12), w(13), w(14), w(15), w(16), w(17), &
      w(18), w(19), w(20), w(21), w(22), w(23), w(24), w(25), w(26), w(27), w(28), w(29), w(30), w(31), w(32), &
      w(33), w(34), w(35), w(36), w(37), w(38), w(39), w(40), w(41), w(42), w(43), w(44), w(45), w(46), w(47), &
      w(48), w(49), w(50), w(51), w(52), w(53), w(54), w(55), w(56), w(57), w(58), w(59), w(60), w(61), w(62), &
      w(63), w(64), w(65), w(66), w(67), w(68), w(69), w(70), w(71), w(72), w(73), w(74), w(75), w(76), w(77), &
      w(78), w(79), w(80), w(81), w(82), w(83), w(84), w(85), w(86), w(87), w(88), w(89), w(90), w(91), w(92), &
      w(93), w(94), w(95), w(96), w(97), w(98), w(99), w(100), w(101), w(102), w(103), w(104), w(105), w(106), &
      w(107), w(108), w(109), w(110), w(111), w(112), w(113), w(114), w(115), w(116), w(117), w(118), w(119), &
      w(120), w(121), w(122), w(123), w(124), w(125), w(126), w(127))
    call gpurt_copy(found, total)
    call holds(found(1) == sum([(i*w(i), i=1, 127)]), '128 arguments')
    call gpurt_deallocate(total)
  end subroutine

  subroutine maths()
    integer, parameter :: n = 9
    real(dp) :: xs(n), expected(84, n), found(84, n)
    real(dp), pointer :: device_xs(:) => null(), results(:, :) => null()
    logical :: agree(84)
    xs = [(0.1_dp*i + 0.013_dp, i=1, n)]
    do i = 1, n
      call intrinsics(i, xs, expected)
    end do
    call gpurt_allocate(device_xs, n)
    call gpurt_allocate(results, shape(found))
    call gpurt_copy(device_xs, xs)
    call choose('intrinsics')
    call gpurt_launch(kernel, n, device_xs, results, lower=1)
    call gpurt_copy(found, results)
    agree = [(all(is_close(found(i, :), expected(i, :), merge(1d-12, 1d-6, i <= 79))), i=1, 84)]
    if (.not. all(agree)) print '(a, *(1x, i0))', '# these differ:', pack([(i, i=1, 84)], .not. agree)
    call holds(all(agree), 'the intrinsics')
    call gpurt_deallocate(device_xs)
    call gpurt_deallocate(results)
  end subroutine

  subroutine column()
    integer, parameter :: columns = 500, levels = 60
    ! The places of each field among the planes of one array.
    integer, parameter :: p = 1, half = 2, lift = 3, t = 4, cover = 5, water = 6, heating = 11, flux = 12, surface = 17
    real(dp), allocatable :: expected(:, :, :), found(:, :, :)
    real(dp), pointer :: d(:, :, :) => null()
    logical, pointer :: is_land(:) => null()
    integer, pointer :: top(:) => null()
    logical :: land(columns)
    integer :: expected_top(columns), found_top(columns)
    type(cloud_options), parameter :: options = cloud_options([0d0, 0d0, 0.13d0, 4d0, 1d0], 3d-4, 4d-5, 1d-14, 3)
    call set_cloud_constants()
    allocate (expected(columns, 0:levels, surface), source=0.0_dp)
    land = [(mod(i, 3) == 0, i=1, columns)]
    do concurrent(i=1:columns, j=0:levels)
      expected(i, j, p:cover) = [1d4 + 1500*(j + 0.5d0), 1d4 + 1500*j, sin(0.1d0*i + j), 215 + 1.3d0*j + 5*cos(0.3d0*i), 0.3d0]
      expected(i, j, water) = 1d-5*exp(0.115d0*j)
    end do
    found = expected
    call gpurt_allocate(d, shape(expected), lower=lbound(expected))
    call gpurt_allocate(is_land, columns)
    call gpurt_allocate(top, columns)
    call gpurt_copy(d, expected)
    call gpurt_copy(is_land, land)
    call choose('cloud_column')
    do j = 1, 3
      call gpurt_launch(kernel, columns, columns, levels, 600d0, options, is_land, d(:, :, p), d(:, :, half), d(:, :, lift), &
                        d(:, :, t), d(:, :, cover), d(:, :, water:heating - 1), d(:, :, heating), d(:, :, flux:surface - 1), &
                        d(:, 0, surface), d(:, 1, surface), top, lower=1)
      do i = 1, columns
        call cloud_column(i, columns, levels, 600d0, options, land, expected(:, :, p), expected(:, :, half), expected(:, :, lift), &
                          expected(:, :, t), expected(:, :, cover), expected(:, :, water:heating - 1), expected(:, :, heating), &
                          expected(:, :, flux:surface - 1), expected(:, 0, surface), expected(:, 1, surface), expected_top)
      end do
    end do
    call gpurt_copy(found, d)
    call gpurt_copy(found_top, top)
    call holds(all([(all(abs(found(:, :, j) - expected(:, :, j)) <= 1d-9*maxval(abs(expected(:, :, j)))), j=1, surface)]) &
               .and. all(found_top == expected_top), 'a long column kernel')
    call holds(all(found(:, 0, surface) > 0) .and. maxval(found(:, :, heating)) > 1d-4, 'which makes rain and heat')
    call gpurt_deallocate(d)
    call gpurt_deallocate(is_land)
    call gpurt_deallocate(top)
  end subroutine

  subroutine names()
    type(gpurt_kernel) :: other
    call gpurt_find(other, 'SMOOTH  ', stat)
    call holds(stat == 0, 'a name in any case')
    call gpurt_check(gpurt_kernel_destroy(other))
    call gpurt_find(other, 'smoothed', stat, message)
    call holds(index(message, 'cloud_column') > 0, 'an unknown name lists the known ones')
    call refused('gpurt_find: the program has no kernel "smoothed"')
  end subroutine
end program
