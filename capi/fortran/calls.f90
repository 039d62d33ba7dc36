! Not for applications: turns Fortran's arguments and extents into those of a kernel's launch or reduction.
module gpurt_calls
  use, intrinsic :: iso_c_binding
  use gpurt_c_interface
  use gpurt_descriptors
  use gpurt_support
  use gpurt_layouts
  use gpurt_arrays, only: layout_of
  use gpurt_views, only: fault_texts
  implicit none
  private
  public :: argument_list, kernel_call, begin_call, add_argument, arguments_taken
  public :: launch_over, launch_by_teams, reduce_over, reduce_in_place

  integer, parameter :: most_arguments = 128

  ! Plain words, since a list of gpurt_arg would be cleared at every call.
  type :: argument_list
    integer(c_int64_t) :: words(6, most_arguments)
  end type

  type :: kernel_call
    type(gpurt_kernel) :: kernel
    type(gpurt_stream) :: stream
    integer(c_size_t) :: count = 0
    integer :: first_absent = 0  ! of those before the last argument, or 0
    type(argument_list), pointer :: list => null()
    integer(c_int) :: rank = 0
    integer(c_int64_t) :: begin(max_rank) = 0, end(max_rank) = 0
    type(outcome) :: done
  end type

  interface
    integer(c_int32_t) function gpurt_abi_count_parameters(kernel, stream, count) bind(c)
      import
      type(gpurt_kernel), value :: kernel
      type(gpurt_stream), value :: stream
      integer(c_size_t), intent(out) :: count
    end function
  end interface

contains

  subroutine begin_call(work, list, name, kernel, stream)
    type(kernel_call), intent(inout) :: work
    type(argument_list), target, intent(inout) :: list
    character(*), intent(in) :: name
    type(gpurt_kernel), intent(in) :: kernel
    type(gpurt_stream), intent(in), optional :: stream
    work%list => list
    work%done%name = name
    work%kernel = kernel
    work%stream = stream_or_null(stream)
  end subroutine

  subroutine add_argument(work, place, value)
    type(kernel_call), intent(inout) :: work
    integer, intent(in) :: place
    class(*), target, intent(in) :: value(..)
    type(plain_value) :: plain
    type(gpurt_arg) :: argument
    integer(c_intptr_t), pointer :: stored
    type(c_ptr), target :: an_address
    class(*), pointer :: mold
    an_address = c_null_ptr
    work%count = work%count + 1
    if (work%count /= place .and. work%first_absent == 0) work%first_absent = int(work%count)
    if (.not. is_plain(value, storage_size(value)/8, plain)) then
      argument = any_argument(work, place, value)
    else if (rank(value) /= 0) then
      argument = gpurt_arg_ptr_typed(plain%first, plain%type)
    else if (plain%is_logical) then
      argument = flag_argument(plain)
    else if (plain%type /= GPURT_TYPE_ANY) then
      argument = gpurt_arg_value(plain%first, plain%type)
    else
      call c_f_pointer(plain%first, stored)
      argument = gpurt_arg_ptr(transfer(stored, plain%first))
      call point_at(mold, an_address)
      if (.not. same_type_as(value, mold)) argument = any_argument(work, place, value)
    end if
    work%list%words(:, work%count) = argument%opaque
  end subroutine

  ! Unlike has_type_of, a comparison with such a pointer copies no descriptor.
  subroutine point_at(mold, value)
    class(*), pointer, intent(out) :: mold
    class(*), target, intent(in) :: value
    mold => value
  end subroutine

  ! A logical of any kind is passed as a bool.
  type(gpurt_arg) function flag_argument(plain)
    type(plain_value), intent(in) :: plain
    logical(4), pointer :: narrow
    logical(8), pointer :: wide
    logical(c_bool), target :: flag
    if (plain%type == GPURT_TYPE_I32) then
      call c_f_pointer(plain%first, narrow)
      flag = logical(narrow, c_bool)
    else
      call c_f_pointer(plain%first, wide)
      flag = logical(wide, c_bool)
    end if
    flag_argument = gpurt_arg_value(c_loc(flag), GPURT_TYPE_BOOL)
  end function

  ! A view or a derived type is passed by its address, which lasts until the program's call returns.
  function any_argument(work, place, value) result(argument)
    type(kernel_call), intent(inout) :: work
    integer, intent(in) :: place
    class(*), target, intent(in) :: value(..)
    type(gpurt_arg) :: argument
    type(array_layout) :: layout
    type(c_ptr) :: first
    layout = layout_of(value)
    first = transfer(layout%first, first)
    if (layout%type == GPURT_TYPE_ANY) then
      call object('is not a number, a logical, a derived type or a view, or has more than 7 dimensions')
    else if (layout%is_lost_member) then
      call object('is '//member_text)
    else if (layout%first /= 0 .and. .not. is_dense(layout)) then
      call object('is a section with gaps; copy it to an array without, or pass its gpurt_view to a gpurt::View')
    else if (layout%rank == 0) then
      call take_scalar()
    else if (layout%type == GPURT_TYPE_STRUCT) then
      argument = gpurt_arg_ptr_struct(first, int(layout%element_bytes, c_size_t))
    else
      argument = gpurt_arg_ptr_typed(first, layout%type)
    end if
  contains
    subroutine take_scalar()
      type(gpurt_view), pointer :: view
      integer(c_intptr_t), pointer :: stored
      if (layout%type /= GPURT_TYPE_STRUCT) then
        argument = gpurt_arg_value(first, layout%type)
        select rank (value)
        rank (0)
          select type (value)
          type is (logical(4)); argument = flag_argument(plain_value(first, layout%type, 1, .true.))
          type is (logical(8)); argument = flag_argument(plain_value(first, layout%type, 1, .true.))
          end select
        end select
      else if (has_type_of(value, c_null_ptr)) then
        call c_f_pointer(first, stored)
        argument = gpurt_arg_ptr(transfer(stored, first))
      else if (has_type_of(value, gpurt_view())) then
        call c_f_pointer(first, view)
        argument = gpurt_arg_view(view)
        if (view%rank < 0 .and. view%rank >= -size(fault_texts)) call object(trim(fault_texts(-view%rank)))
      else if (has_type_of(value, gpurt_stream())) then
        call object('is not for the kernel, but a stream; write stream= before it')
      else
        argument = gpurt_arg_struct(first, int(layout%element_bytes, c_size_t))
      end if
    end subroutine

    subroutine object(problem)
      character(*), intent(in) :: problem
      character(:), allocatable :: number
      call write_number(int(place, c_int64_t), number)
      call refuse(work%done, 'argument '//number//' '//problem)
    end subroutine
  end function

  function args_of(work) result(args)
    type(kernel_call), intent(in) :: work
    type(gpurt_arg), pointer, contiguous :: args(:)
    call c_f_pointer(c_loc(work%list%words), args, [work%count])
  end function

  ! Those after so many indices. It is 0 for a kernel that is not valid.
  integer function arguments_taken(work, indices)
    type(kernel_call), intent(in) :: work
    integer, intent(in) :: indices
    integer(c_size_t) :: parameters
    arguments_taken = 0
    if (gpurt_abi_count_parameters(work%kernel, work%stream, parameters) == GPURT_SUCCESS) &
      arguments_taken = int(parameters) - indices
  end function

  ! Fortran drops an array that is not allocated as an absent argument, so the library only finds too few.
  subroutine explain_count(work, indices)
    type(kernel_call), intent(inout) :: work
    integer, intent(in) :: indices
    character(:), allocatable :: detail, number
    if (work%done%error /= GPURT_ERROR_INVALID_VALUE) return
    call read_text(gpurt_get_error_detail(), detail)
    if (arguments_taken(work, indices) <= work%count) return
    call write_number(merge(int(work%first_absent, c_int64_t), int(work%count + 1, c_int64_t), work%first_absent /= 0), number)
    work%done%error = GPURT_SUCCESS
    call refuse(work%done, detail(index(detail, ': ') + 2:)//'. Argument '//number// &
                ' is missing, is an array that is not allocated, or is a pointer that is not associated')
  end subroutine

  subroutine find_box(work, extents, lower)
    type(kernel_call), intent(inout) :: work
    class(*), intent(in) :: extents(..)
    class(*), intent(in), optional :: lower(..)
    character(:), allocatable :: problem, number
    integer(c_int64_t), allocatable :: low(:), high(:)
    integer :: lowers
    work%rank = read_plain(extents, work%end)
    lowers = work%rank
    if (present(lower)) lowers = read_plain(lower, work%begin)
    if (work%rank /= 0 .and. lowers == work%rank) then
      work%end = work%begin + max(work%end, 0_c_int64_t)
      return
    end if
    call find_bounds(extents, lower, 0, low, high, problem)
    if (allocated(problem)) then
      call refuse(work%done, problem)
    else if (size(low) < 1 .or. size(low) > max_rank) then
      call write_number(size(low, kind=c_int64_t), number)
      call refuse(work%done, 'there are '//number//' extents; a range has a rank of 1 to 7')
    else
      work%rank = size(low, kind=c_int)
      work%begin(:work%rank) = low
      work%end(:work%rank) = high + 1
    end if
  end subroutine

  ! Gives the length of a short list of 4-byte integers, whose sums cannot overflow. For anything else it gives 0.
  integer(c_int) function read_plain(list, numbers) result(length)
    class(*), intent(in) :: list(..)
    integer(c_int64_t), intent(inout) :: numbers(max_rank)
    type(plain_value) :: plain
    integer(c_int32_t), pointer :: given(:)
    length = 0
    if (.not. is_plain(list, storage_size(list)/8, plain)) return
    if (plain%type /= GPURT_TYPE_I32 .or. plain%is_logical .or. rank(list) > 1 .or. plain%count > max_rank) return
    length = int(plain%count, c_int)
    call c_f_pointer(plain%first, given, [length])
    numbers(:length) = given
  end function

  subroutine launch_over(work, extents, lower)
    type(kernel_call), intent(inout) :: work
    class(*), intent(in) :: extents(..)
    class(*), intent(in), optional :: lower(..)
    call find_box(work, extents, lower)
    if (work%done%error /= GPURT_SUCCESS) return
    work%done%error = gpurt_kernel_launch_box(work%kernel, work%rank, work%begin, work%end, &
                                              args_of(work), work%count, work%stream)
    call explain_count(work, int(work%rank))
  end subroutine

  subroutine launch_by_teams(work, teams, scratch_bytes, team_size)
    type(kernel_call), intent(inout) :: work
    class(*), intent(in) :: teams, scratch_bytes
    class(*), intent(in), optional :: team_size
    integer(c_size_t) :: count, bytes, members
    count = max(whole_number(teams, 'the number of teams'), 0_c_size_t)
    bytes = whole_number(scratch_bytes, 'the bytes of scratch')
    if (bytes < 0) call refuse(work%done, 'the bytes of scratch are negative')
    members = 0
    if (present(team_size)) members = whole_number(team_size, 'team_size=')
    if (members < 0 .or. members > huge(0_c_int)) &
      call refuse(work%done, 'team_size= must be a power of two up to 1024')
    if (work%done%error /= GPURT_SUCCESS) return
    work%done%error = gpurt_kernel_launch_teams(work%kernel, count, int(members, c_int), bytes, args_of(work), &
                                                work%count, work%stream)
    call explain_count(work, 1)
  contains
    integer(c_size_t) function whole_number(value, name)
      class(*), intent(in) :: value
      character(*), intent(in) :: name
      integer(c_int64_t), allocatable :: wide(:)
      character(:), allocatable :: problem
      call widen(value, name, wide, problem)
      whole_number = 0
      if (allocated(problem)) then
        call refuse(work%done, name//' must be an integer of 4 or 8 bytes')
      else
        whole_number = wide(1)
      end if
    end function
  end subroutine

  ! Results with gaps, such as a row of a table, go through a buffer.
  subroutine reduce_over(work, reductions, result, extents, lower)
    type(kernel_call), intent(inout) :: work
    integer(c_int32_t), intent(in) :: reductions(:)
    class(*), target, intent(inout) :: result(..)
    class(*), intent(in) :: extents(..)
    class(*), intent(in), optional :: lower(..)
    type(array_layout) :: results
    integer(c_int64_t), target :: buffer(size(reductions) + 1)
    type(c_ptr) :: place
    results = layout_of(result)
    call find_box(work, extents, lower)
    call check_results(work%done, results, size(reductions))
    if (results%is_temporary) then
      if (copies_members()) call refuse(work%done, 'the results are a member of each element or an array that starts at &
        &index 0, which this gfortran passes alike; pass a section of a plain array, such as results(:)')
    end if
    if (work%done%error /= GPURT_SUCCESS) return
    place = c_loc(buffer)
    if (is_dense(results)) place = transfer(results%first, c_null_ptr)
    work%done%error = gpurt_kernel_reduce_box(work%kernel, work%rank, work%begin, work%end, &
                                              args_of(work), work%count, reductions, size(reductions, kind=c_size_t), &
                                              place, results%type, work%stream)
    call explain_count(work, int(work%rank))
    if (work%done%error == GPURT_SUCCESS .and. .not. is_dense(results)) call scatter(work%done, results, place)
  end subroutine

  subroutine reduce_in_place(work, reductions, result, extents, lower)
    type(kernel_call), intent(inout) :: work
    integer(c_int32_t), intent(in) :: reductions(:)
    class(*), target, intent(inout) :: result(..)
    class(*), intent(in) :: extents(..)
    class(*), intent(in), optional :: lower(..)
    type(array_layout) :: results
    results = layout_of(result)
    call find_box(work, extents, lower)
    call check_results(work%done, results, size(reductions))
    if (work%done%error /= GPURT_SUCCESS) return
    if (.not. is_dense(results)) then
      call refuse(work%done, 'the results are a section with gaps; give neighbours, such as a column')
      return
    end if
    work%done%error = gpurt_kernel_reduce_box_into(work%kernel, work%rank, work%begin, work%end, &
                                                   args_of(work), work%count, reductions, size(reductions, kind=c_size_t), &
                                                   transfer(results%first, c_null_ptr), results%type, work%stream)
    call explain_count(work, int(work%rank))
  end subroutine

  ! gfortran 16 gives a class(*) a copy of p%x, and never copies it back.
  logical function copies_members()
    type :: pair
      real(c_double) :: x, y
    end type
    type(pair), target :: pairs(2)
    type(array_layout) :: members
    pairs = pair(0, 0)
    members = layout_of(pairs%x)
    copies_members = members%is_temporary
  end function

  subroutine check_results(done, results, values)
    type(outcome), intent(inout) :: done
    type(array_layout), intent(in) :: results
    integer, intent(in) :: values
    call check_elements(done, 'the result', results)
    if (all(results%type /= [GPURT_TYPE_I32, GPURT_TYPE_I64, GPURT_TYPE_F32, GPURT_TYPE_F64])) then
      call refuse(done, 'the result must be an integer or a real of 4 or 8 bytes')
    else if (results%rank > 1 .or. results%extent(1) /= values) then
      call refuse(done, 'the results must be a list with one element for each reduction')
    end if
  end subroutine

  ! Through the library, which refuses device memory.
  subroutine scatter(done, results, buffer)
    type(outcome), intent(inout) :: done
    type(array_layout), intent(in) :: results
    type(c_ptr), intent(in) :: buffer
    integer(c_intptr_t) :: k
    do k = 0, results%extent(1) - 1
      done%error = gpurt_memcpy(transfer(results%first + k*results%stride(1), c_null_ptr), &
                                transfer(transfer(buffer, k) + k*results%element_bytes, c_null_ptr), &
                                int(results%element_bytes, c_size_t), GPURT_MEMCPY_HOST_TO_HOST)
      if (done%error /= GPURT_SUCCESS) return
    end do
  end subroutine
end module

