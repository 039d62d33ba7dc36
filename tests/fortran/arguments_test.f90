! What real codes pass: derived types, logicals, addresses and long lists. Also the algorithms. Prints TAP.
program arguments_test
  use, intrinsic :: iso_c_binding
  use gpurt
  use tap
  implicit none
  type, bind(c) :: body
    real(c_double) :: mass
    integer(c_int) :: number
    real(c_float) :: place(3)
  end type
  character(*), parameter :: source = &
    'struct Body { double mass; int number; float place[3]; };'// &
    'GPURT_KERNEL double weigh(int i, Body extra, const int* chosen, const Body* bodies) {'// &
    '  return chosen[i] ? bodies[i].mass + extra.place[2] : 0; }'// &
    'GPURT_KERNEL int twelve(int i, int* out, int, int, int, int, int, int, int, int, int, int, int last) {'// &
    '  return out[0] = 100 * i + last; }'// &
    'GPURT_KERNEL int thirteen(int i, int* out, int, int, int, int, int, int, int, int, int, int, int, int last) {'// &
    '  return out[0] = 100 * i + last; }'
  type(gpurt_stream) :: stream
  integer :: i

  call gpurt_check(gpurt_stream_create(stream))
  call derived_types()
  call addresses()
  call long_lists()
  call names_in_messages()
  call algorithms()
  call refusals_of_algorithms()
  call gpurt_check(gpurt_stream_destroy(stream))
  call finish()

contains

  subroutine derived_types()
    type(body) :: host(4, 3), corners(2, 2)
    type(body), pointer :: bodies(:, :) => null()
    logical, pointer :: chosen(:, :) => null()
    logical :: flags(4, 3)
    integer :: numbers(4, 3)
    type(c_ptr) :: block
    type(gpurt_kernel) :: weigh
    real(c_double) :: total
    host = reshape([(body(i, 10*i, 0), i=1, 12)], [4, 3])
    call gpurt_allocate(block, [4, 3], mold=host(1, 1), label='bodies')
    call c_f_pointer(block, bodies, [4, 3])
    call gpurt_copy(bodies, host, stream)
    call gpurt_copy(corners, bodies(::3, ::2))
    call holds(all(reshape(corners%number, [4]) == [10, 40, 90, 120]), 'a section of a derived type is copied')

    call gpurt_allocate(chosen, [4, 3], label='chosen')
    call gpurt_fill(chosen, .false.)
    call gpurt_copy(chosen(2, :), [.true., .false., .true.])
    call gpurt_copy(flags, chosen)
    call holds(count(flags) == 2 .and. flags(2, 3), 'logical arrays are allocated, filled and copied')

    call gpurt_compile(weigh, source, 'weigh')
    call gpurt_reduce(weigh, GPURT_REDUCE_SUM, total, 12, body(0, 0, [0, 0, 500]), chosen, bodies)
    call holds(nint(total) == 1012, 'a kernel in C takes them all')
    call gpurt_reduce(weigh, GPURT_REDUCE_SUM, total, 4, host(1, 1), chosen(:, 3), bodies(:, 3))
    call holds(nint(total) == 10, 'and their columns')
    call gpurt_reduce(weigh, GPURT_REDUCE_SUM, total, 3, host(1, 1), chosen, bodies(1, :), stat=stat, errmsg=message)
    call refused('gpurt_reduce: argument 3 is a section with gaps')
    call gpurt_reduce(weigh, GPURT_REDUCE_SUM, total, 3, host(1, 1), chosen, [block], stat=stat, errmsg=message)
    call refused('a pointer to a struct of 8 bytes, but the function takes a pointer to a struct of 24 bytes')
    call gpurt_reduce(weigh, GPURT_REDUCE_SUM, total, 3, host(1, 1), chosen, bodies, stream, stat=stat, errmsg=message)
    call refused('write stream= before it')
    call gpurt_copy(numbers, chosen, stat=stat, errmsg=message)
    call refused('gpurt_copy: the destination and the source differ in type or kind')
    call gpurt_check(gpurt_kernel_destroy(weigh))
    call gpurt_deallocate(chosen)
    call gpurt_deallocate(block)
    call holds(.not. c_associated(block), 'a freed address is null')
  end subroutine

  subroutine addresses()
    type(c_ptr) :: block, other
    real(c_double) :: grid(3, 2), first
    call gpurt_allocate(block, 6, mold=0.0_c_double)
    grid = reshape([(i, i=1, 6)], [3, 2])
    call gpurt_copy(block, grid(::2, :))
    call gpurt_copy(grid(:2, :), block)
    call gpurt_copy(first, block)
    call holds(all(nint(grid(2, :)) == [3, 6]) .and. nint(first) == 1, 'an address takes the shape of the other side')
    call gpurt_copy(block, [(grid, i=1, 9)], stat=stat, errmsg=message)
    call refused('reaches outside the 48-byte')
    other = block
    call gpurt_copy(other, block, stat=stat, errmsg=message)
    call refused('both sides are a type(c_ptr)')
    call gpurt_deallocate(block)
    call gpurt_copy(grid, block, stat=stat, errmsg=message)
    call refused('the source is not allocated')
  end subroutine

  subroutine long_lists()
    type(gpurt_kernel) :: twelve, thirteen
    integer, pointer :: out(:) => null(), none(:) => null()
    integer :: total
    call gpurt_compile(twelve, source, 'twelve')
    call gpurt_compile(thirteen, source, 'thirteen')
    call gpurt_allocate(out, 1)
    call gpurt_launch(thirteen, 1, out, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13)
    call holds(first_of(out) == 13, 'a thirteenth argument reaches the kernel')
    call gpurt_reduce(thirteen, GPURT_REDUCE_SUM, total, 1, out, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 31, lower=2)
    call holds(total == 231, 'in a reduction too')

    stat = -1
    call gpurt_launch(twelve, 1, out, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 7, stream, stat, message)
    call holds(first_of(out) == 712 .and. stat == 0, 'lower, stream and stat keep their places of release 1.0')
    call gpurt_launch(twelve, 1, out, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 1.5, [7], stream, stat, message)
    call refused('argument 12 of twelve')
    call gpurt_reduce(twelve, GPURT_REDUCE_SUM, total, 1, out, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 21, stream, stat)
    call holds(total == 21 .and. stat == 0, 'and in a reduction')
    call gpurt_reduce(twelve, GPURT_REDUCE_SUM, total, n=1, a1=out, stat=stat, errmsg=message)
    call refused('takes 12 arguments')
    call gpurt_launch(twelve, 1, out, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, lower=1, stat=stat, errmsg=message)
    call refused('but 13 were given')

    call gpurt_launch(twelve, 1, out, 2, none, 4, 5, 6, 7, 8, 9, 10, 11, 12, stat=stat, errmsg=message)
    call refused('Argument 3 is missing, is an array that is not allocated')
    call gpurt_launch(twelve, 1, out, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, none, stat=stat, errmsg=message)
    call refused('Argument 12 is missing')
    call gpurt_deallocate(out)
    call gpurt_check(gpurt_kernel_destroy(twelve))
    call gpurt_check(gpurt_kernel_destroy(thirteen))
  end subroutine

  integer function first_of(array)
    integer, target, intent(in) :: array(:)
    call gpurt_copy(first_of, c_loc(array))
  end function

  subroutine names_in_messages()
    type(gpurt_kernel) :: kernel
    real(c_double), pointer :: x(:) => null()
    call gpurt_launch(kernel, 1, stat=stat, errmsg=message)
    call starts_with('gpurt_launch: ')
    call gpurt_launch_teams(kernel, 1, 0, stat=stat, errmsg=message)
    call starts_with('gpurt_launch_teams: ')
    call gpurt_compile(kernel, source, '?', stat=stat, errmsg=message)
    call starts_with('gpurt_compile: `name`')
    call gpurt_compile_file(kernel, 'no such file.c', 'f', stat=stat, errmsg=message)
    call starts_with('gpurt_compile_file: cannot read "no such file.c"')
    call gpurt_find(kernel, 'f', stat, message)
    call starts_with('gpurt_find: the program has no kernel "f", nor any other')
    call gpurt_allocate(x, 2_c_int64_t**58, stat=stat, errmsg=message)
    call starts_with('gpurt_allocate: ')
  end subroutine

  subroutine starts_with(start)
    character(*), intent(in) :: start
    call holds(stat > 0 .and. index(message, start) == 1, 'a message starts with '//start)
    stat = -1
  end subroutine

  subroutine algorithms()
    integer, pointer :: keys(:) => null(), totals(:) => null()
    logical, pointer :: flags(:) => null()
    real(c_double), pointer :: masses(:) => null(), grid(:) => null()
    type(body), pointer :: bodies(:, :) => null()
    type(body) :: found(5)
    type(c_ptr) :: block
    integer :: numbers(5)
    integer(c_int64_t) :: chosen
    real(c_double) :: sums(3)
    call gpurt_allocate(keys, 5)
    call gpurt_allocate(totals, 5)
    call gpurt_copy(keys, [1, -1, 0, 1, -1])
    call gpurt_inclusive_scan(totals, keys)
    call gpurt_copy(numbers, totals)
    call holds(all(numbers == [1, 0, 0, 1, 0]), 'an inclusive scan')
    call gpurt_exclusive_scan(totals(2:), keys(2:), GPURT_REDUCE_MAX, stream)
    call gpurt_copy(numbers, totals)
    call holds(all(numbers(3:) == [-1, 0, 1]) .and. numbers(2) < -huge(0), 'an exclusive one, of a section')

    call gpurt_allocate(masses, 5)
    call gpurt_allocate(grid, 3, lower=-1)
    call gpurt_copy(masses, [1d0, 2d0, 4d0, 8d0, 16d0])
    call gpurt_fill(grid, 100d0)
    call gpurt_scatter_add(grid, keys, masses)
    call gpurt_copy(sums, grid)
    call holds(all(nint(sums) == [118, 104, 109]), 'a scatter-add, by the bounds of its target')
    call gpurt_scatter_add(grid(:), keys, masses, stat=stat, errmsg=message)
    call refused('is outside the target, whose cells run from 1 to 3')

    call gpurt_allocate(block, [5, 2], mold=found)
    call c_f_pointer(block, bodies, [5, 2])
    call gpurt_copy(bodies(:, 1), [(body(0, i, 0), i=1, 5)])
    call gpurt_sort_by_key(keys, bodies(:, 1), stream)
    call gpurt_copy(found, bodies(:, 1))
    call holds(all(found%number == [2, 5, 3, 1, 4]), 'a sort of a derived type by its keys')
    call gpurt_sort(totals)
    call gpurt_copy(numbers, totals)
    call holds(all(numbers(2:) == [-1, 0, 1, 1]), 'a sort of keys alone')

    call gpurt_allocate(flags, 5)
    call gpurt_copy(flags, [.false., .true., .true., .false., .true.])
    call gpurt_select(bodies(:, 2), chosen, bodies(:, 1), flags)
    call gpurt_copy(found(:3), bodies(:3, 2))
    call holds(chosen == 3 .and. all(found(:3)%number == [5, 3, 4]), 'a selection')
    call gpurt_deallocate(keys)
    call gpurt_deallocate(totals)
    call gpurt_deallocate(flags)
    call gpurt_deallocate(masses)
    call gpurt_deallocate(grid)
    call gpurt_deallocate(block)
  end subroutine

  subroutine refusals_of_algorithms()
    integer, pointer :: a(:) => null(), none(:) => null()
    real(c_float), pointer :: b(:) => null()
    real :: count
    call gpurt_allocate(a, 6)
    call gpurt_allocate(b, 6)
    call gpurt_inclusive_scan(a, b, stat=stat, errmsg=message)
    call refused('gpurt_inclusive_scan: `out` and `in` differ in type')
    call gpurt_sort_by_key(a, b(:4), stat=stat, errmsg=message)
    call refused('have 6 and 4 elements')
    call gpurt_sort(a(::2), stat=stat, errmsg=message)
    call refused('`keys` is a section with gaps')
    call gpurt_exclusive_scan(a(2:), a(:5), stat=stat, errmsg=message)
    call refused('gpurt_exclusive_scan: `in`')
    call gpurt_select(b(:2), stat, b(3:), a(3:), stat=i, errmsg=message)
    stat = i
    call refused('must have room')
    call gpurt_select(b(:3), count, b(4:), a(4:), stat=stat, errmsg=message)
    call refused('`count` must be an integer')
    call gpurt_scatter_add(none, a, a, stat=stat, errmsg=message)
    call refused('not associated')
    call gpurt_deallocate(a)
    call gpurt_deallocate(b)
  end subroutine
end program
