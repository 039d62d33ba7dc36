! What gfortran compiles in line, and Flang cannot. The marks are as in refused.f90.
module counters
  implicit none
  integer :: hits(3)
  real(8) :: kept(40)
contains
  subroutine raise(counter)
    integer, intent(inout) :: counter
    counter = counter + 1  ! refused: "raise" changes the variable "hits"
  end subroutine

  subroutine keep(to, from)
    real(8), intent(out) :: to(40)
    real(8), intent(in) :: from(40)
    to = from  ! refused: "keep" changes the variable "kept"
  end subroutine

  subroutine add(sum, value)
    real(8), intent(inout) :: sum
    real(8), intent(in) :: value
    sum = sum + value  ! refused: "add" changes the variable "running"
  end subroutine
end module

subroutine shift(i, n, x) bind(c)
  use counters
  implicit none
  integer, value :: i, n
  real(8), intent(inout) :: x(n, *)
  real(8) :: running = 0
  call keep(kept, x(1, i))
  call add(running, x(2, i))
  x(3, i) = running
  x(1:3, i) = x(5:1:-2, i)  ! refused: "shift" assigns sections that may overlap
  call raise(hits(i))
  x(1, i) = findloc(x(:, i), 0d0, dim=1)  ! refused: calls "Findloc" in the Fortran runtime
end subroutine
