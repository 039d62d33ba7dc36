! The Fortran interface of gpurt: the C functions, and procedures that take Fortran's arrays and strings.
! Each of those stops with a message on failure, unless it is given `stat`. All are thread-safe. They wait for
! their work unless given a `stream`.
module gpurt
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_int, c_int32_t, c_int64_t, c_loc, c_ptr, c_size_t
  use gpurt_c_interface
  use gpurt_support, only: gpurt_check, gpurt_string, find_bounds, other_kind, refuse, stream_or_null
  use gpurt_arrays, only: gpurt_allocate, gpurt_deallocate, gpurt_copy, make_argument
  implicit none
  private :: c_double, c_float, c_int, c_int32_t, c_int64_t, c_loc, c_ptr, c_size_t
  private :: c_select_backend, c_probe_backend, c_mem_set_label, c_kernel_create, c_kernel_precompile
  private :: find_bounds, refuse, stream_or_null, make_argument, gather, most_arguments
  private :: other_kind, other_compile, other_launch, other_reduce

  integer, parameter :: most_arguments = 12

  ! Each takes a `stat` of 4 or of 8 bytes.
  interface gpurt_compile
    module procedure gpurt_compile, other_compile
  end interface
  interface gpurt_launch
    module procedure gpurt_launch, other_launch
  end interface
  interface gpurt_reduce
    module procedure gpurt_reduce, other_reduce
  end interface

contains

  ! Compiles the function `name` of `source`. gpurt_kernel_destroy destroys the kernel.
  subroutine gpurt_compile(kernel, source, name, options, stat, errmsg)
    type(gpurt_kernel), intent(out) :: kernel
    character(*), intent(in) :: source, name
    character(*), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call gpurt_check(gpurt_kernel_create(kernel, source, name, options), stat, errmsg)
  end subroutine

  ! Calls the kernel for each point of `extents`: a count, or an array of 1 to 3. Indices start at `lower`, or
  ! else at 0, as the kernel's arrays do. Scalars pass by value, and arrays as a pointer to their first element.
  subroutine gpurt_launch(kernel, extents, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, &
                          lower, stream, stat, errmsg)
    type(gpurt_kernel), intent(in) :: kernel
    class(*), intent(in) :: extents(..)
    class(*), target, intent(in), optional :: &
      a1(..), a2(..), a3(..), a4(..), a5(..), a6(..), a7(..), a8(..), a9(..), a10(..), a11(..), a12(..)
    class(*), intent(in), optional :: lower(..)
    type(gpurt_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(gpurt_arg) :: args(most_arguments)
    integer(c_size_t) :: count
    integer(c_int64_t), allocatable :: low(:), high(:)
    if (.not. find_bounds(extents, lower, 0, low, high)) then
      call refuse('gpurt_launch: the extents, and lower bounds if any, must be as many integers', stat, errmsg)
    else if (gather(args, count, stat, errmsg, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12)) then
      call gpurt_check(gpurt_kernel_launch_box(kernel, size(low, kind=c_int), low, high + 1, args, count, &
                                               stream_or_null(stream)), stat, errmsg)
    end if
  end subroutine

  ! Combines what the kernel returns for the indices 0 to n - 1 into `result`, a scalar of its type. Waits.
  subroutine gpurt_reduce(kernel, reduction, result, n, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, &
                          stream, stat, errmsg)
    type(gpurt_kernel), intent(in) :: kernel
    integer(c_int32_t), intent(in) :: reduction
    class(*), target, intent(inout) :: result
    class(*), intent(in) :: n
    class(*), target, intent(in), optional :: &
      a1(..), a2(..), a3(..), a4(..), a5(..), a6(..), a7(..), a8(..), a9(..), a10(..), a11(..), a12(..)
    type(gpurt_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(gpurt_arg) :: args(most_arguments)
    integer(c_size_t) :: count
    integer(c_int64_t), allocatable :: low(:), high(:)
    if (.not. find_bounds(n, default_lower=1, low=low, high=high)) then
      call refuse('gpurt_reduce: n must be an integer', stat, errmsg)
    else if (gather(args, count, stat, errmsg, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12)) then
      select type (result)
      type is (integer(c_int32_t)); call run(c_loc(result), GPURT_TYPE_I32)
      type is (integer(c_int64_t)); call run(c_loc(result), GPURT_TYPE_I64)
      type is (real(c_float)); call run(c_loc(result), GPURT_TYPE_F32)
      type is (real(c_double)); call run(c_loc(result), GPURT_TYPE_F64)
      class default; call refuse('gpurt_reduce: the result must be an integer or a real of 4 or 8 bytes', stat, errmsg)
      end select
    end if
  contains
    subroutine run(place, type)
      type(c_ptr), intent(in) :: place
      integer(c_int32_t), intent(in) :: type
      call gpurt_check(gpurt_kernel_reduce(kernel, high(1), args, count, reduction, place, type, &
                                           stream_or_null(stream)), stat, errmsg)
    end subroutine
  end subroutine

  subroutine other_compile(kernel, source, name, options, stat, errmsg)
    type(gpurt_kernel), intent(out) :: kernel
    character(*), intent(in) :: source, name
    character(*), intent(in), optional :: options
    integer(other_kind), intent(out) :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: own
    call gpurt_compile(kernel, source, name, options, own, errmsg)
    stat = int(own, other_kind)
  end subroutine

  subroutine other_launch(kernel, extents, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, lower, stream, stat, errmsg)
    type(gpurt_kernel), intent(in) :: kernel
    class(*), intent(in) :: extents(..)
    class(*), target, intent(in), optional :: &
      a1(..), a2(..), a3(..), a4(..), a5(..), a6(..), a7(..), a8(..), a9(..), a10(..), a11(..), a12(..)
    class(*), intent(in), optional :: lower(..)
    type(gpurt_stream), intent(in), optional :: stream
    integer(other_kind), intent(out) :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: own
    call gpurt_launch(kernel, extents, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, lower, stream, own, errmsg)
    stat = int(own, other_kind)
  end subroutine

  subroutine other_reduce(kernel, reduction, result, n, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, stream, stat, errmsg)
    type(gpurt_kernel), intent(in) :: kernel
    integer(c_int32_t), intent(in) :: reduction
    class(*), target, intent(inout) :: result
    class(*), intent(in) :: n
    class(*), target, intent(in), optional :: &
      a1(..), a2(..), a3(..), a4(..), a5(..), a6(..), a7(..), a8(..), a9(..), a10(..), a11(..), a12(..)
    type(gpurt_stream), intent(in), optional :: stream
    integer(other_kind), intent(out) :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: own
    call gpurt_reduce(kernel, reduction, result, n, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, stream, own, errmsg)
    stat = int(own, other_kind)
  end subroutine

  logical function gather(args, count, stat, errmsg, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12)
    type(gpurt_arg), intent(out) :: args(most_arguments)
    integer(c_size_t), intent(out) :: count
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    class(*), target, intent(in), optional :: &
      a1(..), a2(..), a3(..), a4(..), a5(..), a6(..), a7(..), a8(..), a9(..), a10(..), a11(..), a12(..)
    gather = .true.
    count = 0
    if (present(a1)) call add(a1)
    if (present(a2)) call add(a2)
    if (present(a3)) call add(a3)
    if (present(a4)) call add(a4)
    if (present(a5)) call add(a5)
    if (present(a6)) call add(a6)
    if (present(a7)) call add(a7)
    if (present(a8)) call add(a8)
    if (present(a9)) call add(a9)
    if (present(a10)) call add(a10)
    if (present(a11)) call add(a11)
    if (present(a12)) call add(a12)
  contains
    subroutine add(value)
      class(*), target, intent(in) :: value(..)
      logical :: is_section
      character(2) :: number
      if (.not. gather) return
      count = count + 1
      call make_argument(value, args(count), is_section)
      gather = any(args(count)%opaque /= 0) .and. .not. is_section
      if (gather) return
      write (number, '(i0)') count
      if (is_section) then
        call refuse('argument '//trim(number)//' is a section with gaps; pass the whole array and its stride', &
                    stat, errmsg)
      else
        call refuse('argument '//trim(number)//' is not an integer, real, complex or logical that gpurt supports; '// &
                    'a stream needs stream=, and gpurt_kernel_launch takes other types', stat, errmsg)
      end if
    end subroutine
  end function
end module
