! Not for applications: where an array's elements lie, and the copies and fills that need to know no more.
module gpurt_layouts
  use, intrinsic :: iso_c_binding
  use gpurt_c_interface
  use gpurt_descriptors
  use gpurt_support
  implicit none

  interface
    integer(c_int32_t) function gpurt_abi_copy_view(to, from, stream, call, file, line) bind(c)
      import
      type(gpurt_view) :: to
      type(gpurt_view), intent(in) :: from
      type(gpurt_stream), value :: stream
      character(kind=c_char), intent(in) :: call(*)
      type(c_ptr), value :: file
      integer(c_int), value :: line
    end function

    integer(c_int32_t) function gpurt_abi_fill_view(view, value, stream, call, file, line) bind(c)
      import
      type(gpurt_view) :: view
      type(c_ptr), value :: value, file
      type(gpurt_stream), value :: stream
      character(kind=c_char), intent(in) :: call(*)
      integer(c_int), value :: line
    end function
  end interface

contains

  logical function is_dense(array)
    type(array_layout), intent(in) :: array
    integer :: axis
    is_dense = .true.
    do axis = 1, max_rank
      if (array%extent(axis) > 1 .and. array%stride(axis) /= array%element_bytes*product(array%extent(:axis - 1))) &
        is_dense = .false.
    end do
  end function

  ! False for an assumed-size array, too.
  logical function has_known_shape(array)
    type(array_layout), intent(in) :: array
    has_known_shape = array%rank <= max_rank .and. all(array%extent >= 0)
  end function

  logical function is_null(array)
    type(array_layout), intent(in) :: array
    is_null = array%first == 0 .and. has_known_shape(array) .and. all(array%extent > 0)
  end function

  subroutine describe_shape(array, text)
    type(array_layout), intent(in) :: array
    character(:), allocatable, intent(out) :: text
    if (array%rank == 0) then
      text = 'is a scalar'
    else if (array%rank > max_rank) then
      text = 'has more than 7 dimensions'
    else if (.not. has_known_shape(array)) then
      text = 'has an assumed size'
    else
      call join(array%extent(:array%rank), text)
      text = 'has shape '//text
    end if
  end subroutine

  subroutine check_elements(done, what, array)
    type(outcome), intent(inout) :: done
    character(*), intent(in) :: what
    type(array_layout), intent(in) :: array
    if (is_null(array)) call refuse(done, what//' is not allocated, or is a pointer that is not associated')
    if (array%is_lost_member) call refuse(done, what//' is '//member_text)
  end subroutine

  ! A view counts its strides in elements, which a member of a derived type may not allow.
  logical function has_whole_strides(array)
    type(array_layout), intent(in) :: array
    has_whole_strides = all(mod(array%stride, array%element_bytes) == 0)
  end function

  ! A scalar becomes an array of one element. The indices start at `lower`, or else at 1.
  function as_c_view(array, lower) result(view)
    type(array_layout), intent(in) :: array
    integer(c_int64_t), intent(in), optional :: lower(:)
    type(gpurt_view) :: view
    integer :: axis
    view%data = transfer(array%first, c_null_ptr)
    view%type = array%type
    view%rank = int(max(array%rank, 1), c_int32_t)
    view%element_bytes = array%element_bytes
    do axis = 1, view%rank
      view%begin(axis) = 1
      if (present(lower)) view%begin(axis) = lower(axis)
      view%end(axis) = view%begin(axis) + array%extent(axis)
      view%stride(axis) = array%stride(axis)/array%element_bytes
      ! Where there was no second element to measure it by, take the stride of an array without gaps.
      if (view%stride(axis) == 0) view%stride(axis) = product(array%extent(:axis - 1))
    end do
  end function

  ! The same memory, with the bytes of an element as a further, first dimension.
  function in_bytes(array)
    type(array_layout), intent(in) :: array
    type(array_layout) :: in_bytes
    in_bytes = array_layout(array%first, GPURT_TYPE_I8, 1, array%rank + 1, &
                            [array%element_bytes, array%extent(:max_rank - 1)], [1_c_int64_t, array%stride(:max_rank - 1)])
  end function

  ! What a type(c_ptr) points to is taken to be like the other side, but without gaps.
  subroutine copy_arrays(to, from, stream, done)
    type(*), target, intent(in) :: to(..), from(..)
    type(gpurt_stream), intent(in), optional :: stream
    type(outcome), intent(inout) :: done
    type(array_layout) :: target, source
    logical :: to_address, from_address
    target = described_layout(to)
    source = described_layout(from)
    to_address = is_address(target)
    from_address = is_address(source)
    if (to_address .and. from_address) then
      call refuse(done, 'both sides are a type(c_ptr), which has no size; use gpurt_memcpy, or c_f_pointer for one')
    else if (to_address) then
      target = packed_at(address_in(target), source)
    else if (from_address) then
      source = packed_at(address_in(source), target)
    else if (target%compiler_type /= source%compiler_type .or. target%element_bytes /= source%element_bytes) then
      call refuse(done, 'the destination and the source differ in type or kind; convert one first')
    end if
    if (target%element_bytes /= 0) call copy_layouts(target, source, stream, done)
  end subroutine

  subroutine copy_layouts(to, from, stream, done)
    type(array_layout), intent(in) :: to, from
    type(gpurt_stream), intent(in), optional :: stream
    type(outcome), intent(inout) :: done
    character(:), allocatable :: to_shape, from_shape
    call check_elements(done, 'the destination', to)
    call check_elements(done, 'the source', from)
    if (done%error /= GPURT_SUCCESS) return
    ! gfortran gives an empty expression the bounds of an assumed size, which read as an extent of -1.
    if (to%rank == from%rank .and. any(to%extent == 0) .and. all(to%extent == max(from%extent, 0_c_int64_t))) return
    if (.not. has_known_shape(to) .or. to%rank /= from%rank .or. any(to%extent /= from%extent)) then
      call describe_shape(to, to_shape)
      call describe_shape(from, from_shape)
      call refuse(done, 'the destination '//to_shape//' and the source '//from_shape// &
                  '; they must have one known shape')
    else if (any(to%stride < 0) .or. any(from%stride < 0)) then
      call refuse(done, 'a section runs backwards; give the gpurt_view of each side to gpurt_view_copy')
    else if (has_whole_strides(to) .and. has_whole_strides(from)) then
      call send(as_c_view(to), as_c_view(from))
    else if (to%rank < max_rank) then
      call send(as_c_view(in_bytes(to)), as_c_view(in_bytes(from)))
    else
      call refuse(done, 'a member of each element can have at most 6 dimensions; copy it in slices')
    end if
    if (to%is_temporary .or. from%is_temporary) call wait_for(stream, done)
  contains
    subroutine send(to, from)
      type(gpurt_view) :: to, from
      done%error = gpurt_abi_copy_view(to, from, stream_or_null(stream), 'gpurt_copy'//c_null_char, c_null_ptr, 0_c_int)
    end subroutine
  end subroutine

  subroutine fill_layout(array, value, stream, done)
    type(array_layout), intent(in) :: array
    type(c_ptr), intent(in) :: value
    type(gpurt_stream), intent(in), optional :: stream
    type(outcome), intent(inout) :: done
    call check_elements(done, 'the array', array)
    if (done%error /= GPURT_SUCCESS) return
    if (.not. has_known_shape(array)) then
      call refuse(done, 'the array must have a known shape, of at most 7 dimensions')
    else if (.not. has_whole_strides(array)) then
      call refuse(done, 'the array is '//member_text)
    else
      done%error = gpurt_abi_fill_view(as_c_view(array), value, stream_or_null(stream), 'gpurt_fill'//c_null_char, &
                                       c_null_ptr, 0_c_int)
    end if
    if (array%is_temporary) call wait_for(stream, done)
  end subroutine

  subroutine wait_for(stream, done)
    type(gpurt_stream), intent(in), optional :: stream
    type(outcome), intent(inout) :: done
    if (present(stream) .and. done%error == GPURT_SUCCESS) done%error = gpurt_stream_synchronize(stream)
  end subroutine
end module

