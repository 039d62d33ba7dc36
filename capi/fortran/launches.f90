! Not for applications: turns Fortran's arguments and extents into those of a kernel's launch or reduction.
module gpurt_launches
  use, intrinsic :: iso_c_binding
  use gpurt_c_interface
  use gpurt_support
  use gpurt_layouts
  use gpurt_arrays, only: layout_of, value_argument
  use gpurt_views, only: fault_texts
  implicit none
  private
  public :: kernel_call, gather, find_box, launch_over, launch_by_teams

  integer, parameter :: most_arguments = 12

  type :: kernel_call
    type(gpurt_kernel) :: kernel
    type(gpurt_stream) :: stream
    type(gpurt_arg) :: args(most_arguments)
    integer(c_size_t) :: count = 0
    integer(c_int64_t), allocatable :: begin(:), end(:)
    type(outcome) :: done
  end type

contains

  ! A view's argument points at the program's own view, which lasts until the program's call returns.
  subroutine gather(work, kernel, stream, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12)
    type(kernel_call), intent(inout) :: work
    type(gpurt_kernel), intent(in) :: kernel
    type(gpurt_stream), intent(in), optional :: stream
    class(*), target, intent(in), optional :: &
      a1(..), a2(..), a3(..), a4(..), a5(..), a6(..), a7(..), a8(..), a9(..), a10(..), a11(..), a12(..)
    work%kernel = kernel
    work%stream = stream_or_null(stream)
    if (present(a1)) call add_argument(work, a1)
    if (present(a2)) call add_argument(work, a2)
    if (present(a3)) call add_argument(work, a3)
    if (present(a4)) call add_argument(work, a4)
    if (present(a5)) call add_argument(work, a5)
    if (present(a6)) call add_argument(work, a6)
    if (present(a7)) call add_argument(work, a7)
    if (present(a8)) call add_argument(work, a8)
    if (present(a9)) call add_argument(work, a9)
    if (present(a10)) call add_argument(work, a10)
    if (present(a11)) call add_argument(work, a11)
    if (present(a12)) call add_argument(work, a12)
  end subroutine

  subroutine add_argument(work, value)
    type(kernel_call), intent(inout) :: work
    class(*), target, intent(in) :: value(..)
    type(gpurt_arg) :: argument
    type(array_layout) :: layout
    type(gpurt_view), pointer :: view
    work%count = work%count + 1
    select rank (value)
    rank (0)
      argument = value_argument(value)
      view => as_view(value)
      if (associated(view)) then
        argument = gpurt_arg_view(view)
        if (view%rank < 0 .and. view%rank >= -size(fault_texts)) call object(trim(fault_texts(-view%rank)))
      end if
    end select
    if (rank(value) > 0) then
      layout = layout_of(value)
      if (layout%type /= GPURT_TYPE_ANY) argument = gpurt_arg_ptr_typed(transfer(layout%first, c_null_ptr), layout%type)
      if (layout%is_lost_member) call object('is '//member_text)
      if (layout%first /= 0 .and. .not. is_dense(layout)) &
        call object('is a section with gaps; pass its gpurt_view, to a gpurt::View')
    end if
    if (all(argument%opaque == 0)) &
      call object('is not an integer, real, complex, logical or view that gpurt supports; '// &
                  'a stream needs stream=, and gpurt_kernel_launch takes other types')
    work%args(work%count) = argument
  contains
    subroutine object(problem)
      character(*), intent(in) :: problem
      character(2) :: number
      write (number, '(i0)') work%count
      call refuse(work%done, 'argument '//trim(number)//' '//problem)
    end subroutine
  end subroutine

  ! Null unless it is one. SELECT TYPE cannot name a type that is shared with C.
  function as_view(value) result(view)
    class(*), target, intent(in) :: value
    type(gpurt_view), pointer :: view
    type(gpurt_view), target :: example
    class(*), pointer :: mold
    mold => example
    view => null()
    if (same_type_as(value, mold)) view => value
  end function

  subroutine find_box(work, name, extents, lower)
    type(kernel_call), intent(inout) :: work
    character(*), intent(in) :: name
    class(*), intent(in) :: extents(..)
    class(*), intent(in), optional :: lower(..)
    character(:), allocatable :: problem
    call find_bounds(extents, lower, 0, work%begin, work%end, problem)
    if (allocated(problem)) then
      call refuse(work%done, name//': '//problem)
    else
      work%end = work%end + 1
    end if
  end subroutine

  subroutine launch_over(work, extents, lower)
    type(kernel_call), intent(inout) :: work
    class(*), intent(in) :: extents(..)
    class(*), intent(in), optional :: lower(..)
    call find_box(work, 'gpurt_launch', extents, lower)
    if (work%done%error /= GPURT_SUCCESS) return
    work%done%error = gpurt_kernel_launch_box(work%kernel, size(work%begin, kind=c_int), work%begin, work%end, &
                                              work%args, work%count, work%stream)
  end subroutine

  subroutine launch_by_teams(work, teams, scratch_bytes, team_size)
    type(kernel_call), intent(inout) :: work
    class(*), intent(in) :: teams, scratch_bytes
    class(*), intent(in), optional :: team_size
    integer(c_size_t) :: count, bytes, members
    count = max(whole_number(teams, 'the number of teams'), 0_c_size_t)
    bytes = whole_number(scratch_bytes, 'the bytes of scratch')
    if (bytes < 0) call refuse(work%done, 'gpurt_launch_teams: the bytes of scratch are negative')
    members = 0
    if (present(team_size)) members = whole_number(team_size, 'team_size=')
    if (members < 0 .or. members > huge(0_c_int)) &
      call refuse(work%done, 'gpurt_launch_teams: team_size= must be a power of two up to 1024')
    if (work%done%error /= GPURT_SUCCESS) return
    work%done%error = gpurt_kernel_launch_teams(work%kernel, count, int(members, c_int), bytes, work%args, work%count, &
                                                work%stream)
  contains
    integer(c_size_t) function whole_number(value, name)
      class(*), intent(in) :: value
      character(*), intent(in) :: name
      integer(c_int64_t), allocatable :: wide(:)
      character(:), allocatable :: problem
      call widen(value, name, wide, problem)
      whole_number = 0
      if (allocated(problem)) then
        call refuse(work%done, 'gpurt_launch_teams: '//name//' must be an integer of 4 or 8 bytes')
      else
        whole_number = wide(1)
      end if
    end function
  end subroutine
end module

