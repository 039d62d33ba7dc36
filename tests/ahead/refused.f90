! Each marked line must be reported, with the words that follow the mark.
module state
  implicit none
  real(8) :: total, bins(4)
  real(8), allocatable :: table(:)
  real(8) :: whole(2), half
  equivalence (whole(2), half)
contains
  subroutine talk(x)
    real(8), intent(in) :: x
    print *, x  ! refused: "talk" does input or output
  end subroutine

  ! No kernel calls it.
  subroutine set_up()
    allocate (table(3))
    read *, table
  end subroutine

  recursive integer function depth(n) result(levels)
    integer, intent(in) :: n
    levels = 0
    if (n > 0) levels = 1 + depth(n/2)  ! refused: "depth" is recursive
  end function
end module

subroutine misbehave(i, n, x) bind(c)  ! refused: is in an EQUIVALENCE
  use state
  implicit none
  integer, value :: i, n
  real(8), intent(inout) :: x(n, n)
  real(8) :: work(n)  ! refused: "misbehave" needs memory whose size is known only at run time
  real(8), allocatable :: more(:)
  integer :: calls = 0
  external :: elsewhere
  work = x(:, i)
  call talk(work(1))
  allocate (more(3))  ! refused: needs memory
  calls = calls + depth(i)  ! refused: changes "calls", which every index shares
  total = total + x(i, 1)  ! refused: changes the variable "total"
  bins(i) = 1  ! refused: changes the variable "bins"
  x(i, 1) = table(i)  ! refused: reads the module variable "table", which is allocatable
  call random_number(x(i, 2))  ! refused: calls "random" in the Fortran runtime
  call elsewhere(i)  ! refused: calls "elsewhere", which none of the files defines
  x(i, 3) = half
  call inner()
  if (i < 0) error stop  ! refused: has a STOP
contains
  subroutine inner()
    write (6, *) i  ! refused: "inner" does input or output
  end subroutine
end subroutine

subroutine shaped(i, x) bind(c)  ! refused: its argument "x" has an assumed shape
  integer, value :: i
  real(8), intent(inout) :: x(:)
  x(i) = 0
end subroutine

subroutine unsure(i, scale, x) bind(c)  ! refused: its argument "scale" does not say whether it is changed
  integer, value :: i
  real(8) :: scale, x(*)
  x(i) = scale
end subroutine

complex(8) function turned(i) bind(c)  ! refused: its result cannot be reduced
  integer, value :: i
  turned = i
end function

subroutine hoard(i, x) bind(c)  ! refused: has local variables of more than 128 KiB
  integer, value :: i
  real(8), intent(inout) :: x(*)
  real(8) :: room(20000)
  room = x(1)
  x(i) = room(i)
end subroutine

subroutine precise(i, x) bind(c)  ! refused: uses a number of more than 8 bytes
  integer, value :: i
  real(8), intent(inout) :: x(*)
  real(16) :: third
  third = real(x(i), 16)/3
  x(i) = real(third - 1, 8)
end subroutine
