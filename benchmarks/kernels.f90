! The kernels that fortran.cu races against C++.
subroutine triad(i, n, factor, b, c, a) bind(c)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_int), value :: i, n
  real(c_double), value :: factor
  real(c_double), intent(in) :: b(n), c(n)
  real(c_double), intent(inout) :: a(n)
  a(i) = b(i) + factor*c(i)
end subroutine

subroutine stencil(i, j, k, nx, ny, nz, u, out) bind(c)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_int), value :: i, j, k, nx, ny, nz
  real(c_double), intent(in) :: u(0:nx + 1, 0:ny + 1, 0:nz + 1)
  real(c_double), intent(inout) :: out(0:nx + 1, 0:ny + 1, 0:nz + 1)
  out(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1) - 6*u(i, j, k)
end subroutine
