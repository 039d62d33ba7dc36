! What gfortran compiles in line, and Flang cannot. The marks are as in refused.f90.
module counters
  implicit none
  integer :: hits(3)
contains
  subroutine raise(counter)
    integer, intent(inout) :: counter
    counter = counter + 1  ! refused: "raise" changes the variable "hits"
  end subroutine
end module

subroutine shift(i, n, x) bind(c)
  use counters
  implicit none
  integer, value :: i, n
  real(8), intent(inout) :: x(n, *)
  x(2:n, i) = x(1:n - 1, i)  ! refused: "shift" assigns arrays that may overlap
  call raise(hits(i))
  x(1, i) = findloc(x(:, i), 0d0, dim=1)  ! refused: calls "Findloc" in the Fortran runtime
end subroutine
