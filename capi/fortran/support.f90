! Not for applications: what the interface does alike for every element type: errors, strings, sizes and strided copies.
module gpurt_support
  use, intrinsic :: iso_c_binding
  use gpurt_c_interface
  implicit none

  integer, parameter :: max_rank = 7
  ! The default kind of a program that is compiled with -fdefault-integer-8 when this module is not, or the reverse.
  integer, parameter :: other_kind = merge(c_int64_t, c_int32_t, kind(0) == c_int32_t)

  ! Where an array's elements lie. Strides are in bytes.
  type :: array_layout
    integer(c_intptr_t) :: first = 0
    integer(c_int64_t) :: element_bytes = 0
    integer :: rank = 0
    integer(c_int64_t) :: extent(max_rank) = 1, stride(max_rank) = 0
  end type

  ! Fortran text from a C string, such as gpurt_backend_name() or a device's name.
  interface gpurt_string
    module procedure string_at, string_in
  end interface

  interface gpurt_check
    module procedure gpurt_check, other_check
  end interface

  abstract interface
    subroutine failure_handler(failure) bind(c)
      import
      type(gpurt_failure), intent(in) :: failure
    end subroutine
  end interface

  interface
    type(c_funptr) function gpurt_abi_describe_failure(failure, message, capacity) bind(c)
      import
      type(gpurt_failure), intent(inout) :: failure
      character(kind=c_char), intent(out) :: message(*)
      integer(c_size_t), value :: capacity
    end function

    subroutine gpurt_abi_describe_array(pointer, element_bytes, rank, low, high) bind(c)
      import
      type(c_ptr), value :: pointer
      integer(c_size_t), value :: element_bytes
      integer(c_int), value :: rank
      integer(c_int64_t), intent(in) :: low(*), high(*)
    end subroutine

    integer(c_int32_t) function gpurt_abi_copy_rows(to, to_pitch, from, from_pitch, width, rows, stream, call, file, line) &
      bind(c)
      import
      type(c_ptr), value :: to, from, file
      integer(c_size_t), value :: to_pitch, from_pitch, width, rows
      type(gpurt_stream), value :: stream
      character(kind=c_char), intent(in) :: call(*)
      integer(c_int), value :: line
    end function
  end interface

contains

  ! For the module's own use, since gfortran keeps the length of a function's result in storage that threads share.
  subroutine read_text(text, string)
    type(c_ptr), intent(in) :: text
    character(:), allocatable, intent(out) :: string
    character(kind=c_char), pointer :: letters(:)
    string = ''
    if (.not. c_associated(text)) return
    call c_f_pointer(text, letters, [huge(0)])
    call read_letters(letters, string)
  end subroutine

  subroutine read_letters(letters, string)
    character(kind=c_char), intent(in) :: letters(:)
    character(:), allocatable, intent(out) :: string
    integer :: length, place
    do length = 0, size(letters) - 1
      if (letters(length + 1) == c_null_char) exit
    end do
    allocate (character(length) :: string)
    do place = 1, length
      string(place:place) = letters(place)
    end do
  end subroutine

  function string_at(text) result(string)
    type(c_ptr), intent(in) :: text
    character(:), allocatable :: string
    call read_text(text, string)
  end function

  function string_in(letters) result(string)
    character(kind=c_char), intent(in) :: letters(:)
    character(:), allocatable :: string
    call read_letters(letters, string)
  end function

  ! Passes on the outcome of a C function as ALLOCATE would: through `stat`, or else by telling the failure
  ! handler and stopping.
  subroutine gpurt_check(error, stat, errmsg)
    integer(c_int32_t), intent(in) :: error
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: detail, hint
    if (present(stat)) stat = error
    if (error == GPURT_SUCCESS) return
    call read_text(gpurt_get_error_detail(), detail)
    call read_text(gpurt_get_error_hint(error), hint)
    call report(error, detail//new_line('a')//'  '//hint, stat, errmsg)
  end subroutine

  subroutine other_check(error, stat, errmsg)
    integer(c_int32_t), intent(in) :: error
    integer(other_kind), intent(out) :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: own
    call gpurt_check(error, own, errmsg)
    stat = int(own, other_kind)
  end subroutine

  subroutine refuse(message, stat, errmsg)
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(GPURT_ERROR_INVALID_VALUE, message, stat, errmsg)
  end subroutine

  subroutine report(error, message, stat, errmsg)
    integer(c_int32_t), intent(in) :: error
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. present(stat)) then
      call tell_handler(error, message//c_null_char, 'a Fortran call'//c_null_char, '?'//c_null_char)
      error stop 'gpurt: '//message
    end if
    stat = error
    if (present(errmsg)) errmsg = message
  end subroutine

  subroutine tell_handler(error, message, call, file)
    integer(c_int32_t), intent(in) :: error
    character(kind=c_char), target, intent(in) :: message(*), call(*), file(*)
    type(gpurt_failure) :: failure
    type(c_funptr) :: chosen
    procedure(failure_handler), pointer :: handler
    character(kind=c_char) :: unused(1)
    failure = gpurt_failure(0, error, c_loc(call), c_loc(file), 0, 0, c_loc(message))
    failure%size = int(c_sizeof(failure), c_int32_t)
    chosen = gpurt_abi_describe_failure(failure, unused, c_sizeof(unused))
    if (.not. c_associated(chosen)) return
    call c_f_procpointer(chosen, handler)
    call handler(failure)
  end subroutine

  function stream_or_null(stream)
    type(gpurt_stream), intent(in), optional :: stream
    type(gpurt_stream) :: stream_or_null
    stream_or_null = gpurt_stream()
    if (present(stream)) stream_or_null = stream
  end function

  function address(pointer)
    type(c_ptr), intent(in) :: pointer
    integer(c_intptr_t) :: address
    address = transfer(pointer, address)
  end function

  ! Widens first, so that no product is taken in default integers. Unallocated unless they are integers.
  subroutine widen(numbers, wide)
    class(*), intent(in) :: numbers(..)
    integer(c_int64_t), allocatable, intent(out) :: wide(:)
    select rank (numbers)
    rank (0)
      select type (numbers)
      type is (integer(c_int32_t)); wide = [int(numbers, c_int64_t)]
      type is (integer(c_int64_t)); wide = [numbers]
      end select
    rank (1)
      select type (numbers)
      type is (integer(c_int32_t)); wide = int(numbers, c_int64_t)
      type is (integer(c_int64_t)); wide = numbers
      end select
    end select
  end subroutine

  ! The bounds of an array or a range, both inclusive. False unless `extents` and `lower` are integers that match.
  logical function find_bounds(extents, lower, default_lower, low, high)
    class(*), intent(in) :: extents(..)
    class(*), intent(in), optional :: lower(..)
    integer, intent(in) :: default_lower
    integer(c_int64_t), allocatable, intent(out) :: low(:), high(:)
    find_bounds = .false.
    call widen(extents, high)
    if (.not. allocated(high)) return
    if (present(lower)) then
      call widen(lower, low)
      if (.not. allocated(low)) return
      if (size(low) /= size(high)) return
    else
      low = spread(int(default_lower, c_int64_t), 1, size(high))
    end if
    if (any(max(high, 0_c_int64_t) > huge(high) - max(low, 0_c_int64_t))) return
    high = low + max(high, 0_c_int64_t) - 1
    find_bounds = .true.
  end function

  ! Leaves `memory` null on failure. An array of no elements still gets a block, so that it can be freed.
  subroutine allocate_block(memory, low, high, rank, element_bytes, extents, lower, kind, stat, errmsg)
    type(c_ptr), intent(out) :: memory
    integer(c_int64_t), allocatable, intent(out) :: low(:), high(:)
    integer, intent(in) :: rank, element_bytes
    class(*), intent(in) :: extents(..)
    class(*), intent(in), optional :: lower(..)
    character(*), intent(in), optional :: kind
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: chosen
    integer(c_size_t) :: bytes
    integer :: axis
    logical :: valid

    memory = c_null_ptr
    valid = find_bounds(extents, lower, 1, low, high)
    if (valid) valid = size(low) == rank .and. rank >= 1 .and. rank <= max_rank
    if (.not. valid) then
      call refuse('gpurt_allocate: give one integer extent, and lower bound if any, for each of 1 to 7 dimensions', &
                  stat, errmsg)
      return
    end if
    bytes = element_bytes
    do axis = 1, merge(rank, 0, all(high >= low))
      if (high(axis) - low(axis) + 1 > huge(bytes)/bytes) then
        call refuse('gpurt_allocate: the size in bytes overflows 64 bits; check the extents', stat, errmsg)
        return
      end if
      bytes = bytes*(high(axis) - low(axis) + 1)
    end do

    chosen = 'device'
    if (present(kind)) chosen = kind
    select case (chosen)
    case ('device'); call gpurt_check(gpurt_mem_alloc(memory, bytes), stat, errmsg)
    case ('managed'); call gpurt_check(gpurt_mem_alloc_managed(memory, bytes), stat, errmsg)
    case ('pinned'); call gpurt_check(gpurt_mem_alloc_host(memory, bytes), stat, errmsg)
    case ('mapped'); call gpurt_check(gpurt_mem_alloc_host_mapped(memory, bytes), stat, errmsg)
    case default
      call refuse('gpurt_allocate: memory is "'//chosen//'"; choose device, managed, pinned or mapped', stat, errmsg)
    end select
    call gpurt_abi_describe_array(memory, int(element_bytes, c_size_t), int(rank, c_int), low, high)
  end subroutine

  logical function is_dense(array)
    type(array_layout), intent(in) :: array
    integer :: axis
    is_dense = .true.
    do axis = 1, max_rank
      if (array%extent(axis) > 1 .and. array%stride(axis) /= array%element_bytes*product(array%extent(:axis - 1))) &
        is_dense = .false.
    end do
  end function

  ! The leading axes that are dense in both arrays make a row, and the next gives the rows of a 2-D copy.
  subroutine copy_layouts(to, from, stream, stat, errmsg)
    type(array_layout), intent(in) :: to, from
    type(gpurt_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: width, rows, to_pitch, from_pitch, at(max_rank)
    integer(c_int32_t) :: error
    integer :: row_axis, axis

    if (present(stat)) stat = GPURT_SUCCESS
    if (max(to%rank, from%rank) > max_rank .or. to%rank /= from%rank .or. any(to%extent /= from%extent) .or. &
        any(to%extent < 0)) then
      call refuse('gpurt_copy: the arrays must have one known shape, of at most 7 dimensions', stat, errmsg)
      return
    end if
    if (any(to%extent == 0)) return

    width = to%element_bytes
    rows = 1
    do row_axis = 1, max_rank
      if (to%extent(row_axis) == 1) cycle
      if (to%stride(row_axis) /= width .or. from%stride(row_axis) /= width) exit
      width = width*to%extent(row_axis)
    end do
    to_pitch = width
    from_pitch = width
    if (row_axis <= max_rank) then
      rows = to%extent(row_axis)
      to_pitch = to%stride(row_axis)
      from_pitch = from%stride(row_axis)
    end if
    if (any(to%stride < 0) .or. any(from%stride < 0)) then
      call refuse('gpurt_copy: a section runs backwards; copy it forwards, and reverse it on the host', stat, errmsg)
      return
    end if

    at = 0
    do
      error = gpurt_abi_copy_rows(transfer(to%first + sum(at*to%stride), c_null_ptr), to_pitch, &
                                  transfer(from%first + sum(at*from%stride), c_null_ptr), from_pitch, &
                                  width, rows, stream_or_null(stream), 'gpurt_copy'//c_null_char, c_null_ptr, 0_c_int)
      do axis = row_axis + 1, max_rank
        at(axis) = modulo(at(axis) + 1, to%extent(axis))
        if (at(axis) /= 0) exit
      end do
      if (error /= GPURT_SUCCESS .or. axis > max_rank) exit
    end do
    call gpurt_check(error, stat, errmsg)
  end subroutine
end module

