! Views, fills, and launches and reductions over boxes, as a user calls them. Prints TAP.
program views_test
  use, intrinsic :: iso_c_binding
  use gpurt
  use tap
  implicit none
  character(*), parameter :: source = &
    'using gpurt::View;'// &
    'GPURT_KERNEL void mark(int i, int j, View<double, 2> u) { u(i, j) = 100 * i + j; }'// &
    'GPURT_KERNEL void deep(int a, int b, int c, int d, int e, int f, int g, View<int, 7> u) {'// &
    '  u(a, b, c, d, e, f, g) = a + 10 * (b + 10 * (c + 10 * (d + 10 * (e + 10 * (f + 10 * g))))); }'// &
    'GPURT_KERNEL void kinds(int i, View<const int8_t, 1> a, View<const int16_t, 1> b, View<const int64_t, 1> c,'// &
    '    View<const float, 1> d, View<const gpurt::Complex<float>, 1> e, View<gpurt::Complex<double>, 1> z) {'// &
    '  z(i) = {a(i) + b(i) + c(i) + d(i), e(i).im}; }'// &
    'GPURT_KERNEL double at(int i, int j, View<const double, 2> u) { return u(i, j); }'// &
    'GPURT_KERNEL gpurt::Values<double, double> both(int i, int j, View<const double, 2> u) {'// &
    '  return {u(i, j), -u(i, j)}; }'// &
    'GPURT_KERNEL double nth(int i, const double* x) { return x[i]; }'// &
    'GPURT_KERNEL int32_t itself(int i) { return i; }'
  integer(c_int32_t), parameter :: sum_and_max(2) = [GPURT_REDUCE_SUM, GPURT_REDUCE_MAX]
  type(gpurt_kernel) :: mark, at, both
  type(gpurt_stream) :: stream
  real(c_double), pointer :: u(:, :) => null()
  real(c_double) :: marked(-1:4, 2:5)
  integer :: i, j

  call gpurt_compile(mark, source, 'mark')
  call gpurt_compile(at, source, 'at')
  call gpurt_compile(both, source, 'both')
  call gpurt_check(gpurt_stream_create(stream))
  call gpurt_allocate(u, shape(marked), lower=lbound(marked), label='u')
  marked = reshape([((100*i + j, i=-1, 4), j=2, 5)], shape(marked))

  call bounds()
  call fills_and_copies()
  call launches()
  call every_kind_and_rank()
  call reductions()
  call reductions_into()
  call wrong_views()
  call expressions()
  call ordinary_arrays()
  call members_of_elements()
  call messages()
  call c_functions()

  call gpurt_deallocate(u)
  call gpurt_check(gpurt_stream_destroy(stream))
  call gpurt_check(gpurt_kernel_destroy(mark))
  call gpurt_check(gpurt_kernel_destroy(at))
  call gpurt_check(gpurt_kernel_destroy(both))
  call finish()

contains

  logical function u_is(expected)
    real(c_double), intent(in) :: expected(:, :)
    real(c_double) :: host(6, 4)
    call gpurt_copy(host, u)
    u_is = all(nint(host) == nint(expected))
  end function

  logical function spans(view, first, low, high, stride)
    type(gpurt_view), intent(in) :: view
    type(c_ptr), intent(in) :: first
    integer, intent(in) :: low(:), high(:), stride(:)
    associate (rank => size(low))
      spans = view%rank == rank .and. c_associated(view%data, first) .and. all(view%begin(:rank) == low) .and. &
              all(view%end(:rank) == high + 1) .and. all(view%stride(:rank) == stride)
    end associate
  end function

  subroutine bounds()
    real(c_double), allocatable, target :: owned(:)
    call holds(spans(gpurt_view(u), c_loc(u), [-1, 2], [4, 5], [1, 6]), 'a pointer keeps its bounds')
    call holds(spans(gpurt_view(u(0:3, :)), c_loc(u(0, 2)), [1, 1], [4, 4], [1, 6]), 'a section starts at 1')
    call holds(spans(gpurt_view(u(0:3, :), lower=[0, 2]), c_loc(u(0, 2)), [0, 2], [3, 5], [1, 6]), 'or at lower')
    call holds(spans(gpurt_view(u(4:0:-2, 5:2:-1)), c_loc(u(4, 5)), [1, 1], [3, 4], [-2, -6]), 'backward strides')
    call holds(spans(gpurt_view(u(1, :), 7_c_int64_t), c_loc(u(1, 2)), [7], [10], [6]), 'a row')
    allocate (owned(-3:3))
    call holds(spans(gpurt_view(owned), c_loc(owned), [-3], [3], [1]), 'an allocatable target keeps its bounds')
    call bounds_of_dummy(u)
  end subroutine

  subroutine bounds_of_dummy(dummy)
    real(c_double), target, intent(in) :: dummy(0:, 10:)
    call holds(spans(gpurt_view(dummy), c_loc(u), [0, 10], [5, 13], [1, 6]), 'and so does a dummy argument')
  end subroutine

  subroutine fills_and_copies()
    real(c_double) :: expected(-1:4, 2:5)
    call gpurt_fill(u, 7d0)
    call gpurt_fill(u(4:0:-2, 3:4), -3d0, stream)
    call gpurt_fill(u(-1, 5), 9d0, stream)
    call gpurt_fill(u(1:0, :), 5d0)
    call gpurt_check(gpurt_stream_synchronize(stream))
    expected = 7
    expected(0:4:2, 3:4) = -3
    expected(-1, 5) = 9
    call holds(u_is(expected), 'fills of an array, a section, an element and nothing')
    call gpurt_copy(u, marked)
    call gpurt_copy(u(-1, :), u(3, :))
    expected = marked
    expected(-1, :) = marked(3, :)
    call holds(u_is(expected), 'a copy between rows of one array')
    call gpurt_copy(u(0:2, :), u(1:3, :), stat=stat, errmsg=message)
    call refused('overlap')
    call holds(u_is(expected), 'which changes nothing')
  end subroutine

  subroutine launches()
    real(c_double) :: expected(-1:4, 2:5)
    type(gpurt_view) :: kept
    call gpurt_fill(u, 0d0)
    call gpurt_launch(mark, shape(u), gpurt_view(u), lower=lbound(u))
    call holds(u_is(marked), 'u(i, j) means the same in a kernel')
    call gpurt_fill(u, 0d0)
    call gpurt_launch(mark, [3, 2], gpurt_view(u(4:0:-2, 3:5:2)), lower=[1, 1], stream=stream)
    kept = gpurt_view(u(-1:-1, :), lower=[8, 0])
    call gpurt_launch(mark, [1, 4], kept, lower=[8, 0], stream=stream)
    call gpurt_check(gpurt_stream_synchronize(stream))
    expected = 0
    expected(4:0:-2, 3:5:2) = reshape([101, 201, 301, 102, 202, 302], [3, 2])
    expected(-1, :) = [800, 801, 802, 803]
    call holds(u_is(expected), 'a backward section, and a view in a variable')
    call gpurt_launch(mark, [0, 4], gpurt_view(u(1:0, :)), stat=stat)
    call holds(all([stat == 0, u_is(expected)]), 'an empty box and an empty view')
  end subroutine

  subroutine every_kind_and_rank()
    integer(c_int32_t), pointer :: seven(:, :, :, :, :, :, :) => null()
    integer(c_int8_t), pointer :: a(:) => null()
    integer(c_int16_t), pointer :: b(:) => null()
    integer(c_int64_t), pointer :: c(:) => null()
    real(c_float), pointer :: d(:) => null()
    complex(c_float_complex), pointer :: e(:) => null()
    complex(c_double_complex), pointer :: z(:) => null()
    type(gpurt_kernel) :: kernel
    call gpurt_compile(kernel, source, 'deep')
    call gpurt_allocate(seven, [2, 3, 2, 1, 2, 2, 2], lower=[1, 2, 3, 4, 5, 6, 7], memory='managed')
    call gpurt_launch(kernel, shape(seven), gpurt_view(seven), lower=lbound(seven))
    call holds(seven(1, 2, 3, 4, 5, 6, 7) == 7654321 .and. seven(2, 4, 3, 4, 6, 6, 8) == 8664342, 'rank 7')
    call gpurt_launch(kernel, [1, 1, 1, 1, 1, 1, 1, 1], gpurt_view(seven), stat=stat, errmsg=message)
    call refused('rank')
    call gpurt_deallocate(seven)
    call gpurt_check(gpurt_kernel_destroy(kernel))

    call gpurt_compile(kernel, source, 'kinds')
    call gpurt_allocate(a, 3); call gpurt_fill(a, 1_c_int8_t)
    call gpurt_allocate(b, 3); call gpurt_fill(b, 300_c_int16_t)
    call gpurt_allocate(c, 3); call gpurt_fill(c, 2_c_int64_t**20)
    call gpurt_allocate(d, 3); call gpurt_fill(d, 0.5)
    call gpurt_allocate(e, 3); call gpurt_fill(e, (1.0, 2.0))
    call gpurt_allocate(z, 3, memory='managed'); call gpurt_fill(z, (3d0, 4d0))
    call gpurt_launch(kernel, 2, gpurt_view(a), gpurt_view(b), gpurt_view(c), gpurt_view(d), gpurt_view(e), gpurt_view(z), &
                      lower=2)
    call holds(all(abs(z - [(3d0, 4d0), (1048877.5d0, 2d0), (1048877.5d0, 2d0)]) < 1d-9), 'views and fills of every kind')
    call gpurt_deallocate(a); call gpurt_deallocate(b); call gpurt_deallocate(c)
    call gpurt_deallocate(d); call gpurt_deallocate(e); call gpurt_deallocate(z)
    call gpurt_check(gpurt_kernel_destroy(kernel))
  end subroutine

  subroutine reductions()
    real(c_double) :: peak, results(2), table(3, 2), three(3)
    real(c_float) :: single
    integer(c_int32_t) :: total
    type(gpurt_kernel) :: itself
    call gpurt_copy(u, marked)
    call gpurt_reduce(at, GPURT_REDUCE_MAX, peak, [3, 2], gpurt_view(u), lower=[1, 3])
    call holds(nint(peak) == 304, 'a maximum over a box')
    call gpurt_reduce(at, GPURT_REDUCE_MIN, peak, [2, 2], gpurt_view(u, lower=[0, 0]), stream=stream)
    call holds(nint(peak) == -98, 'whose indices start at 0 without lower')
    call gpurt_reduce(at, GPURT_REDUCE_SUM, peak, [3, 0], gpurt_view(u))
    call holds(nint(peak) == 0, 'an empty box')
    call gpurt_reduce(both, sum_and_max, results, [3, 2], gpurt_view(u), lower=[1, 3])
    call holds(all(nint(results) == [1221, -103]), 'two values, each with its own operation')
    table = 0
    call gpurt_reduce(both, sum_and_max, table(2, :), [3, 2], gpurt_view(u), lower=[1, 3])
    call holds(all(nint(pack(table, .true.)) == [0, 1221, 0, 0, -103, 0]), 'into a row of a table')

    call gpurt_compile(itself, source, 'itself')
    call gpurt_reduce(itself, GPURT_REDUCE_SUM, total, 4, lower=-5)
    call holds(total == -14, 'a range with a lower bound')
    call gpurt_reduce(itself, GPURT_REDUCE_SUM, total, n=4)
    call holds(total == 6, 'and without')
    call gpurt_check(gpurt_kernel_destroy(itself))

    call gpurt_reduce(both, sum_and_max, three, [3, 2], gpurt_view(u), lower=[1, 3], stat=stat, errmsg=message)
    call refused('one element for each reduction')
    call gpurt_reduce(at, sum_and_max, results, [3, 2], gpurt_view(u), lower=[1, 3], stat=stat, errmsg=message)
    call refused('returns')
    call holds(all(nint(results) == [1221, -103]), 'which leaves the results')
    call gpurt_reduce(at, GPURT_REDUCE_SUM, single, [3, 2], gpurt_view(u), lower=[1, 3], stat=stat, errmsg=message)
    call refused('float')
    call gpurt_reduce(at, GPURT_REDUCE_SUM, peak, [3, 2], gpurt_view(u), lower=1, stat=stat, errmsg=message)
    call refused('lower= needs as many integers as the extents, but it has 1 and they have 2')
  end subroutine

  subroutine reductions_into()
    real(c_double), pointer :: history(:, :) => null(), pair(:) => null()
    real(c_double) :: host(2, 2)
    type(gpurt_kernel) :: nth
    call gpurt_allocate(history, [2, 2])
    call gpurt_fill(history, 0d0)
    call gpurt_reduce_into(at, GPURT_REDUCE_MAX, history(2, 1), [3, 2], gpurt_view(u), lower=[1, 3], stream=stream)
    call gpurt_reduce_into(both, sum_and_max, history(:, 2), [3, 2], gpurt_view(u), lower=[1, 3], stream=stream)
    call gpurt_check(gpurt_stream_synchronize(stream))
    call gpurt_copy(host, history)
    call holds(all(nint(pack(host, .true.)) == [0, 304, 1221, -103]), 'into an element and a column on the device')
    call gpurt_reduce_into(both, sum_and_max, history(1, :), [3, 2], gpurt_view(u), lower=[1, 3], stat=stat, errmsg=message)
    call refused('section with gaps')
    call gpurt_reduce(at, GPURT_REDUCE_MAX, history(2, 1), [3, 2], gpurt_view(u), lower=[1, 3], stat=stat, errmsg=message)
    call refused('is device memory')
    call gpurt_reduce(both, sum_and_max, history(1, :), [3, 2], gpurt_view(u), lower=[1, 3], stat=stat, errmsg=message)
    call refused('device allocation')
    call gpurt_compile(nth, source, 'nth')
    call gpurt_reduce(nth, GPURT_REDUCE_SUM, host(1, 1), 1, history(1:1, 2))
    call holds(nint(host(1, 1)) == 1221, 'a result goes to the next kernel as a section')
    call gpurt_check(gpurt_kernel_destroy(nth))
    call gpurt_deallocate(history)
    call gpurt_allocate(pair, 2, lower=-4, memory='managed')
    call gpurt_reduce_into(both, sum_and_max, pair, [3, 2], gpurt_view(u), lower=[1, 3])
    call holds(all(nint(pair) == [1221, -103]), 'into a whole array with bounds, waiting without a stream')
    call gpurt_reduce(both, sum_and_max, pair, [1, 1], gpurt_view(u), lower=[1, 3])
    call holds(all(nint(pair) == [103, -103]), 'which gpurt_reduce takes too')
    call gpurt_deallocate(pair)
  end subroutine

  subroutine wrong_views()
    real(c_float), pointer :: single(:, :) => null()
    real(c_double), pointer :: absent(:, :) => null()
    call gpurt_allocate(single, [1, 1])
    call gpurt_launch(mark, [1, 1], gpurt_view(single), lower=[1, 1], stat=stat, errmsg=message)
    call refused('a view of float with rank 2, but the function takes a view of double')
    call gpurt_deallocate(single)
    call gpurt_launch(mark, [1, 1], gpurt_view(u(:, 2)), lower=[1, 1], stat=stat, errmsg=message)
    call refused('"u", a view of double with rank 1, but')
    call gpurt_launch(mark, [1, 1], u, lower=[1, 2], stat=stat, errmsg=message)
    call refused('is double*')
    call gpurt_launch(mark, [1, 1], gpurt_view(absent), stat=stat, errmsg=message)
    call refused('argument 1 is a view of a pointer that is not associated')
    call gpurt_launch(mark, [1, 1], gpurt_view(u(1, 2)), stat=stat, errmsg=message)
    call refused('view of a scalar')
    call gpurt_launch(mark, [1, 1], gpurt_view(u, lower=1), stat=stat, errmsg=message)
    call refused('wrong lower=')
    call gpurt_launch(mark, [1, 1], gpurt_view(u, lower=[0_c_int64_t, huge(0_c_int64_t)]), stat=stat, errmsg=message)
    call refused('fit 64 bits')
    call members()
  end subroutine

  ! A compiler may describe these rightly or not. What must not come is a view of the wrong elements.
  subroutine members()
    complex(c_double_complex), target :: z(2, 2)
    type(gpurt_view) :: view
    view = gpurt_view(z%im)
    if (spans(view, c_loc(z(1, 1)%im), [1, 1], [2, 2], [2, 4])) then
      call holds(.true., 'a member of each element')
    else
      call gpurt_launch(mark, [1, 1], view, stat=stat, errmsg=message)
      call refused('a member of each element')
    end if
  end subroutine

  logical function row_is(expected)
    integer, intent(in) :: expected(4)
    real(c_double) :: host(4)
    call gpurt_copy(host, u(0, :))
    call gpurt_fill(u, 0d0)
    row_is = all(abs(host - expected) < 0.5)
  end function

  subroutine expressions()
    real(c_double) :: a(4), results(2)
    integer(c_int8_t) :: bytes(2, 1, 2, 1, 2, 1, 2), back(2, 1, 2, 1, 2, 1, 2)
    integer :: n(2), swap(2)
    a = [10, 20, 30, 40]
    call gpurt_copy(u(0, :), 2*a)
    call holds(row_is([20, 40, 60, 80]), 'a copy of an expression')
    call gpurt_copy(u(0, :), (a))
    call holds(row_is([10, 20, 30, 40]), 'of an array in parentheses')
    call gpurt_copy(u(0, :), a([4, 1, 3, 2]))
    call holds(row_is([40, 10, 30, 20]), 'of a vector subscript')
    call gpurt_copy(u(0, :), cshift(a, 1), stream)
    call gpurt_check(gpurt_stream_synchronize(stream))
    call holds(row_is([20, 30, 40, 10]), 'of a function''s result, on a stream')
    call gpurt_copy(u, abs(marked))
    call holds(u_is(abs(marked)), 'of an expression of rank 2')
    bytes = reshape([(int(i, c_int8_t), i=1, 16)], shape(bytes))
    call gpurt_copy(back, -bytes)
    call holds(all(back == -bytes), 'and of rank 7')

    n = [1, 2]
    swap = [2, 1]
    call gpurt_copy(u, marked)
    call gpurt_reduce(both, sum_and_max, results, n(swap) + 1, gpurt_view(u), lower=2*n - 1)
    call holds(all(nint(results) == [1221, -103]), 'extents and lower bounds that are expressions')
    call gpurt_reduce(both, sum_and_max(swap), results, n(swap), gpurt_view(u, lower=n(swap)), lower=n(swap))
    call holds(all(nint(results) == [2, 96]), 'or vector subscripts')
    call gpurt_reduce_into(both, sum_and_max(swap), u(-1:0, 2), n + 1, gpurt_view(u), lower=2*n - 1)
    call gpurt_copy(results, u(-1:0, 2))
    call holds(all(nint(results) == [205, -924]), 'and a list of reductions that is one')
  end subroutine

  ! None of these may be taken for a member of each element.
  subroutine ordinary_arrays()
    type :: grid
      integer :: n(2)
      real(c_double) :: fixed(4)
      real(c_double), allocatable :: owned(:)
    end type
    type(grid), pointer :: grids(:)
    real(c_double), pointer :: part(:)
    integer, allocatable :: n(:)
    type(gpurt_view) :: view
    allocate (grids(2))
    grids(2)%n = [0, 1]
    grids(2)%fixed = [1, 2, 3, 4]
    allocate (grids(2)%owned, source=cshift(grids(2)%fixed, 1))
    part => grids(2)%fixed
    call gpurt_copy(u(0, :), grids(2)%fixed)
    call holds(row_is([1, 2, 3, 4]), 'an array in one element')
    call gpurt_copy(u(0, :), grids(2)%owned(1:4))
    call holds(row_is([2, 3, 4, 1]), 'an allocatable one')
    call gpurt_copy(u(0, :), part)
    call holds(row_is([1, 2, 3, 4]), 'a pointer to one')
    allocate (n(1))
    n = pack([5, 0, 6], [.true., .false., .true.])
    view = gpurt_view(u, lower=n)
    call holds(spans(view, c_loc(u), [5, 6], [10, 9], [1, 6]), 'bounds that an intrinsic allocated')
    view = gpurt_view(u, lower=grids(2)%n)
    call holds(spans(view, c_loc(u), [0, 1], [5, 4], [1, 6]), 'bounds in one element')
    deallocate (grids)
    call hand_on([3, 2])
  end subroutine

  subroutine hand_on(extents)
    class(*), intent(in) :: extents(:)
    real(c_double) :: peak
    call gpurt_launch(mark, extents, gpurt_view(u), lower=[1, 3])
    call gpurt_reduce(at, GPURT_REDUCE_MAX, peak, extents, gpurt_view(u), lower=[1, 3])
    call holds(nint(peak) == 304, 'extents that are polymorphic already')
  end subroutine

  ! For a call that some compilers make impossible.
  subroutine right_or_refused(right, what)
    logical, intent(in) :: right
    character(*), intent(in) :: what
    call holds(merge(right, index(message, 'a member of each element') > 0, stat == 0), 'right or refused: '//what)
    message = ''
  end subroutine

  logical function has_bounds(grid, low, high)
    real(c_double), pointer, intent(in) :: grid(:, :)
    integer, intent(in) :: low(2), high(2)
    has_bounds = .false.
    if (associated(grid)) has_bounds = all(lbound(grid) == low .and. ubound(grid) == high)
  end function

  subroutine members_of_elements()
    type :: point
      real(c_double) :: x, y
      integer :: m, n
    end type
    type(point), target :: p(4)
    real(c_double), pointer :: py(:), grid(:, :)
    real(c_double) :: total, from_zero(0:1)
    type(gpurt_kernel) :: nth
    total = 0
    from_zero = 0
    p = [(point(i, 10*i, 1, i + 1), i=1, 4)]
    py => p%y
    call gpurt_copy(u(0, :), p%y)
    call holds(row_is([10, 20, 30, 40]), 'a copy from a member of each element')
    call gpurt_copy(u(0, :), py)
    call holds(row_is([10, 20, 30, 40]), 'and from a pointer to it')
    call through_pointer(py)

    call gpurt_compile(nth, source, 'nth')
    call gpurt_reduce(nth, GPURT_REDUCE_SUM, total, 4, p%y, stat=stat, errmsg=message)
    call holds(stat > 0 .or. nint(total) == 100, 'a kernel gets no pointer to members, but at most a copy')
    call gpurt_check(gpurt_kernel_destroy(nth))
    grid => null()
    call gpurt_allocate(grid, p(1:2)%n, stat=stat, errmsg=message)
    call right_or_refused(has_bounds(grid, [1, 1], [2, 3]), 'members as extents')
    call gpurt_deallocate(grid)
    call gpurt_allocate(grid, [p(1:2)%n], lower=p(3:4)%n, stat=stat, errmsg=message)
    call right_or_refused(has_bounds(grid, [4, 5], [5, 7]), 'members as lower bounds')
    call gpurt_deallocate(grid)
    call gpurt_copy(u, marked)
    call gpurt_reduce(at, GPURT_REDUCE_MAX, total, [p(1:2)%n], gpurt_view(u), lower=[1, 3])
    call holds(nint(total) == 205, 'a list made of members as extents')
    call gpurt_reduce(both, sum_and_max, p(1:2)%y, [3, 2], gpurt_view(u), lower=[1, 3], stat=stat, errmsg=message)
    call right_or_refused(all(nint(p(1:2)%y) == [1221, -103]), 'members as results')
    call gpurt_reduce(both, sum_and_max, from_zero(:), [3, 2], gpurt_view(u), lower=[1, 3])
    call holds(all(nint(from_zero) == [1221, -103]), 'a section as results, whatever its bounds')

    call gpurt_copy(p%y, u(1, :))
    call holds(all(nint(p%y) == [102, 103, 104, 105]), 'a copy to a member')
    call gpurt_copy(p%y, u(2, :), stream)
    call gpurt_check(gpurt_stream_synchronize(stream))
    call holds(all(nint(p%y) == [202, 203, 204, 205]), 'on a stream')
    call gpurt_fill(p%y, 7d0)
    call holds(all(nint(p%y) == 7), 'a fill of a member')
    call gpurt_fill(p%y, 8d0, stream)
    call gpurt_check(gpurt_stream_synchronize(stream))
    call holds(all(nint(p%y) == 8), 'on a stream')
    call holds(all(nint(p%x) == [1, 2, 3, 4]), 'the other members stay')
  end subroutine

  ! Here the compiler cannot know that the pointer has gaps.
  subroutine through_pointer(py)
    real(c_double), pointer, intent(in) :: py(:)
    type(gpurt_view) :: view
    call gpurt_copy(u(0, :), py, stat=stat, errmsg=message)
    call right_or_refused(row_is([10, 20, 30, 40]), 'a pointer to members')
    call gpurt_copy(u(0, 2:2), py(3:3), stat=stat, errmsg=message)
    call right_or_refused(row_is([30, 0, 0, 0]), 'a section of it')
    call gpurt_fill(py, 5d0, stat=stat, errmsg=message)
    call right_or_refused(all(nint(py) == 5), 'a fill of it')
    view = gpurt_view(py(3:3))
    call holds(view%rank < 0 .or. c_associated(view%data, c_loc(py(3))), 'right or refused: a view of one member')
  end subroutine

  subroutine messages()
    real(c_double), pointer :: none(:) => null(), empty(:) => null()
    real(c_double) :: three(3)
    call gpurt_copy(three, u, stat=stat, errmsg=message)
    call refused('the destination has shape 3 and the source has shape 6 x 4')
    call gpurt_copy(three, 1d0, stat=stat, errmsg=message)
    call refused('the source is a scalar')
    call gpurt_fill(none, 1d0, stat=stat, errmsg=message)
    call refused('gpurt_fill: the array is not allocated, or is a pointer that is not associated')
    call gpurt_copy(three, none, stat=stat, errmsg=message)
    call refused('gpurt_copy: the source is not allocated')
    call gpurt_allocate(empty, 0)
    call gpurt_copy(empty, [real(c_double) ::], stat=stat)
    if (stat == 0) call gpurt_copy(three(2:1), empty, stat=stat)
    call holds(stat == 0, 'an empty array is not taken for one that is not allocated')
    call gpurt_deallocate(empty)
    call gpurt_allocate(none, [2, 3], stat=stat, errmsg=message)
    call refused('the array has rank 1, but the number of extents is 2')
    call gpurt_launch(mark, [1.0, 1.0], gpurt_view(u), stat=stat, errmsg=message)
    call refused('the extents must be an integer of 4 or 8 bytes')
    call gpurt_launch(mark, 2, gpurt_view(u), lower=huge(0_c_int64_t), stat=stat, errmsg=message)
    call refused('a lower bound plus its extent does not fit 64 bits')
  end subroutine

  subroutine c_functions()
    type(gpurt_view) :: whole, part, row, wrapped
    real(c_double), target :: host(4), five
    five = 5
    call gpurt_check(gpurt_view_alloc(whole, GPURT_TYPE_F64, 2, [-1_c_int64_t, 2_c_int64_t], [5_c_int64_t, 6_c_int64_t], 'w'))
    call gpurt_check(gpurt_view_copy(whole, gpurt_view(u(:, 5:2:-1)), gpurt_stream()))
    call gpurt_check(gpurt_view_part(part, whole, [0_c_int64_t, 3_c_int64_t], [2_c_int64_t, 4_c_int64_t]))
    call gpurt_check(gpurt_view_fill(part, c_loc(five), gpurt_stream()))
    call gpurt_check(gpurt_view_slice(row, whole, 0, 1_c_int64_t))
    call gpurt_check(gpurt_view_wrap(wrapped, c_loc(host), GPURT_TYPE_F64, 1, [0_c_int64_t], [4_c_int64_t]))
    call gpurt_check(gpurt_view_copy(wrapped, row, gpurt_stream()))
    call holds(all(nint(host) == [105, 5, 103, 102]), 'the C functions for views')
    call gpurt_check(gpurt_mem_free(whole%data))
  end subroutine
end program
