! The Fortran interface of gpurt: the C functions, and procedures that take Fortran's arrays and strings.
! Each of those stops with a message on failure, unless it is given `stat`. All are thread-safe. They wait for
! their work unless given a `stream`, or inside a batch.
module gpurt
  use, intrinsic :: iso_c_binding, only: c_int32_t
  use gpurt_c_interface
  use gpurt_support, only: gpurt_check, gpurt_string, conclude, other_kind
  use gpurt_arrays, only: gpurt_allocate, gpurt_deallocate, gpurt_copy, gpurt_fill
  use gpurt_views
  use gpurt_launches, only: kernel_call, gather, launch_over, launch_by_teams
  use gpurt_reductions
  implicit none
  private :: c_int32_t
  private :: c_select_backend, c_probe_backend, c_mem_set_label, c_view_alloc, c_kernel_create, c_kernel_precompile
  private :: c_batch_begin, c_region_begin
  private :: conclude, kernel_call, gather, launch_over, launch_by_teams, reduce_over, fault_texts
  private :: other_kind, other_compile, other_launch, other_launch_teams, other_reduce
  private :: reduce_range, reduce_box, reduce_values
  private :: other_reduce_range, other_reduce_box, other_reduce_values
  private :: view_i8, view_i16, view_i32, view_i64, view_f32, view_f64, view_c32, view_c64

  ! gpurt_view(array, lower). It is declared here because Flang 19 crashes if the type and the function come from two modules.
  interface gpurt_view
    module procedure view_i8, view_i16, view_i32, view_i64, view_f32, view_f64, view_c32, view_c64
  end interface

  ! Each takes a `stat` of 4 or of 8 bytes.
  interface gpurt_compile
    module procedure gpurt_compile, other_compile
  end interface
  interface gpurt_launch
    module procedure gpurt_launch, other_launch
  end interface
  interface gpurt_launch_teams
    module procedure gpurt_launch_teams, other_launch_teams
  end interface
  interface gpurt_reduce
    module procedure gpurt_reduce, other_reduce
    module procedure reduce_range, reduce_box, reduce_values
    module procedure other_reduce_range, other_reduce_box, other_reduce_values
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

  ! Calls the kernel for each point of `extents`: a count, or an array of 1 to 7. Indices start at `lower`, or
  ! else at 0. Scalars and views pass by value, and arrays as a pointer to their first element.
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
    type(kernel_call) :: work
    call gather(work, kernel, stream, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12)
    call launch_over(work, extents, lower)
    call conclude(work%done, stat, errmsg)
  end subroutine

  ! Calls a kernel that takes a gpurt::Team once for each team, with arguments as for gpurt_launch.
  subroutine gpurt_launch_teams(kernel, teams, scratch_bytes, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, &
                                team_size, stream, stat, errmsg)
    type(gpurt_kernel), intent(in) :: kernel
    class(*), intent(in) :: teams, scratch_bytes
    class(*), target, intent(in), optional :: &
      a1(..), a2(..), a3(..), a4(..), a5(..), a6(..), a7(..), a8(..), a9(..), a10(..), a11(..), a12(..)
    class(*), intent(in), optional :: team_size
    type(gpurt_stream), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(kernel_call) :: work
    call gather(work, kernel, stream, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12)
    call launch_by_teams(work, teams, scratch_bytes, team_size)
    call conclude(work%done, stat, errmsg)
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
    type(kernel_call) :: work
    call gather(work, kernel, stream, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12)
    call reduce_over(work, [reduction], result, n)
    call conclude(work%done, stat, errmsg)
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

  subroutine other_launch_teams(kernel, teams, scratch_bytes, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, &
                                team_size, stream, stat, errmsg)
    type(gpurt_kernel), intent(in) :: kernel
    class(*), intent(in) :: teams, scratch_bytes
    class(*), target, intent(in), optional :: &
      a1(..), a2(..), a3(..), a4(..), a5(..), a6(..), a7(..), a8(..), a9(..), a10(..), a11(..), a12(..)
    class(*), intent(in), optional :: team_size
    type(gpurt_stream), intent(in), optional :: stream
    integer(other_kind), intent(out) :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: own
    call gpurt_launch_teams(kernel, teams, scratch_bytes, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, &
                            team_size, stream, own, errmsg)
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
end module
