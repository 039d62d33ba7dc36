! Not for applications: what the interface does alike for every element type: errors, strings, bounds and blocks.
module gpurt_support
  use, intrinsic :: iso_c_binding
  use gpurt_c_interface
  use gpurt_descriptors
  implicit none

  ! The default kind of a program that is compiled with -fdefault-integer-8 when this module is not, or the reverse.
  integer, parameter :: other_kind = merge(c_int64_t, c_int32_t, kind(0) == c_int32_t)
  character(*), parameter :: member_text = 'a member of each element, such as p%x or z%re; keep it in an array of its own'

  ! How a call has gone: what a C function returned, or else why this module refused.
  type :: outcome
    character(24) :: name = ''  ! of the procedure that the program called
    integer(c_int32_t) :: error = GPURT_SUCCESS
    character(:), allocatable :: refusal
  end type

  ! Converts a null-terminated C string, such as gpurt_backend_name() or a device's name, to a Fortran string. Under
  ! gfortran, threads must not run the same call of it at once: the compiler keeps the result's length in static storage.
  interface gpurt_string
    module procedure string_at, string_in
  end interface

  ! call gpurt_check(error, stat, errmsg)
  ! Handles the error code of a C function as ALLOCATE handles a failure: it sets `stat` and `errmsg`, or without `stat`
  ! calls the failure handler and stops the program.
  interface gpurt_check
    module procedure gpurt_check, other_check
  end interface

  ! call conclude(outcome, stat, errmsg): gpurt_check for an outcome.
  interface conclude
    module procedure conclude, conclude_other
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

    subroutine gpurt_abi_set_array_label(pointer, bytes, label) bind(c)
      import
      type(c_ptr), value :: pointer
      integer(c_size_t), value :: bytes
      character(kind=c_char), intent(in) :: label(*)
    end subroutine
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

  subroutine gpurt_check(error, stat, errmsg)
    integer(c_int32_t), intent(in) :: error
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call conclude(outcome(error=error), stat, errmsg)
  end subroutine

  subroutine other_check(error, stat, errmsg)
    integer(c_int32_t), intent(in) :: error
    integer(other_kind), intent(out) :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: own
    call gpurt_check(error, own, errmsg)
    stat = int(own, other_kind)
  end subroutine

  ! Of several reasons, the first is kept.
  subroutine refuse(done, message)
    type(outcome), intent(inout) :: done
    character(*), intent(in) :: message
    if (done%error /= GPURT_SUCCESS) return
    done%error = GPURT_ERROR_INVALID_VALUE
    done%refusal = trim(done%name)//': '//message
  end subroutine

  subroutine conclude(done, stat, errmsg)
    type(outcome), intent(in) :: done
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: detail, hint
    if (present(stat)) stat = done%error
    if (done%error == GPURT_SUCCESS) return
    if (allocated(done%refusal)) then
      call report(done%error, done%refusal, stat, errmsg)
      return
    end if
    call read_text(gpurt_get_error_detail(), detail)
    call read_text(gpurt_get_error_hint(done%error), hint)
    ! The detail starts with the name of the C function.
    if (done%name /= '') detail = trim(done%name)//detail(max(index(detail, ': '), 1):)
    call report(done%error, detail//new_line('a')//'  '//hint, stat, errmsg)
  end subroutine

  subroutine conclude_other(done, stat, errmsg)
    type(outcome), intent(in) :: done
    integer(other_kind), intent(out) :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: own
    call conclude(done, own, errmsg)
    stat = int(own, other_kind)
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

  subroutine write_number(number, text)
    integer(c_int64_t), intent(in) :: number
    character(:), allocatable, intent(out) :: text
    call join([number], text)
  end subroutine

  ! As in "3 x 4".
  subroutine join(numbers, text)
    integer(c_int64_t), intent(in) :: numbers(:)
    character(:), allocatable, intent(out) :: text
    character(23*size(numbers)) :: line
    write (line, '(*(i0, :, " x "))') numbers
    text = trim(line)
  end subroutine

  ! SELECT TYPE cannot name a type that is shared with C. Call it once in a statement: gfortran 12 takes molds of two
  ! kinds for one.
  pure logical function has_type_of(value, mold)
    class(*), intent(in) :: value(..), mold
    has_type_of = same_type_as(value, mold)
  end function

  ! Widens first, so that no product is taken in default integers.
  subroutine widen(numbers, what, wide, problem)
    class(*), intent(in) :: numbers(..)
    character(*), intent(in) :: what
    integer(c_int64_t), allocatable, intent(out) :: wide(:)
    character(:), allocatable, intent(inout) :: problem
    type(array_layout) :: layout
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
    if (.not. allocated(wide)) problem = what//' must be an integer of 4 or 8 bytes, or a list of them'
    if (rank(numbers) == 0 .or. .not. allocated(wide)) return
    layout = polymorphic_layout(numbers, GPURT_TYPE_I64, storage_size(numbers)/8)
    if (layout%is_lost_member) problem = what//' cannot be a member of each element; write [p%n] for p%n'
  end subroutine

  ! The bounds of an array or a range, both inclusive. `problem` stays unallocated if there is none.
  subroutine find_bounds(extents, lower, default_lower, low, high, problem)
    class(*), intent(in) :: extents(..)
    class(*), intent(in), optional :: lower(..)
    integer, intent(in) :: default_lower
    integer(c_int64_t), allocatable, intent(out) :: low(:), high(:)
    character(:), allocatable, intent(out) :: problem
    character(120) :: line
    call widen(extents, 'the extents', high, problem)
    if (allocated(problem)) return
    if (present(lower)) then
      call widen(lower, 'lower=', low, problem)
      if (allocated(problem)) return
    else
      low = spread(int(default_lower, c_int64_t), 1, size(high))
    end if
    if (size(low) /= size(high)) then
      write (line, '(2(a, i0))') 'lower= needs as many integers as the extents, but it has ', size(low), &
        ' and they have ', size(high)
      problem = trim(line)
    else if (any(max(high, 0_c_int64_t) > huge(high) - max(low, 0_c_int64_t))) then
      problem = 'a lower bound plus its extent does not fit 64 bits'
    else
      high = low + max(high, 0_c_int64_t) - 1
    end if
  end subroutine

  ! Leaves `memory` null on failure. An array of no elements still gets a block, so that it can be freed.
  subroutine allocate_block(memory, low, high, rank, element_bytes, extents, lower, kind, label, done)
    type(c_ptr), intent(out) :: memory
    integer(c_int64_t), allocatable, intent(out) :: low(:), high(:)
    integer, intent(in) :: rank, element_bytes
    class(*), intent(in) :: extents(..)
    class(*), intent(in), optional :: lower(..)
    character(*), intent(in), optional :: kind, label
    type(outcome), intent(inout) :: done
    character(:), allocatable :: chosen, problem
    character(120) :: line
    integer(c_size_t) :: bytes
    integer :: axis

    memory = c_null_ptr
    call find_bounds(extents, lower, 1, low, high, problem)
    if (.not. allocated(problem)) then
      if (size(low) /= rank .or. rank < 1 .or. rank > max_rank) then
        write (line, '(2(a, i0))') 'the array has rank ', rank, ', but the number of extents is ', size(low)
        problem = trim(line)
      end if
    end if
    if (allocated(problem)) then
      call refuse(done, problem//'. Give one integer extent for each of 1 to 7 dimensions')
      return
    end if
    bytes = element_bytes
    do axis = 1, merge(rank, 0, all(high >= low))
      if (high(axis) - low(axis) + 1 > huge(bytes)/bytes) then
        call refuse(done, 'the size in bytes overflows 64 bits; check the extents')
        return
      end if
      bytes = bytes*(high(axis) - low(axis) + 1)
    end do

    chosen = 'device'
    if (present(kind)) chosen = kind
    select case (chosen)
    case ('device'); done%error = gpurt_mem_alloc(memory, bytes)
    case ('managed'); done%error = gpurt_mem_alloc_managed(memory, bytes)
    case ('pinned'); done%error = gpurt_mem_alloc_host(memory, bytes)
    case ('mapped'); done%error = gpurt_mem_alloc_host_mapped(memory, bytes)
    case default; call refuse(done, 'memory is "'//chosen//'"; choose device, managed, pinned or mapped')
    end select
    if (done%error /= GPURT_SUCCESS) return
    call gpurt_abi_describe_array(memory, int(element_bytes, c_size_t), int(rank, c_int), low, high)
    if (present(label)) call gpurt_abi_set_array_label(memory, bytes, trim(label)//c_null_char)
  end subroutine
end module

