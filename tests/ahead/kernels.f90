! A kernel for each thing that Fortran's kernels can do. The test also calls them in plain loops, for what to expect.
module kernels
  use, intrinsic :: iso_c_binding
  use physics
  implicit none

contains

  subroutine smooth(i, j, low, high, u, next) bind(c, name='Smooth')
    integer, value :: i, j
    integer, intent(in) :: low, high
    real(dp), intent(in) :: u(low - 1:high + 1, low - 1:high + 1)
    real(dp), intent(inout) :: next(low - 1:high + 1, low - 1:high + 1)
    next(i, j) = smoothed(u(i - 1:i + 1, j)) + smoothed(u(i, j - 1:j + 1))
  end subroutine

  subroutine number_points(i, j, k, l, numbers) bind(c)
    integer(c_int64_t), value :: i
    integer(c_int16_t), value :: j
    integer, value :: k, l
    integer, intent(out) :: numbers(2, -1:1, 2, *)
    numbers(i, j, k, l) = int(i) + 10*j + 100*k + 1000*l
  end subroutine

  subroutine fall(i, speed) bind(c)
    integer, value :: i
    real(dp), intent(inout) :: speed(*)
    integer :: mode
    common /choices/ mode
    speed(i) = dragged(speed(i)) + gravity + table(i) + mode
    if (tuned%on) speed(i) = speed(i) + tuned%offset(2)
  end subroutine

  real(dp) function pull_on(i) bind(c)
    integer, value :: i
    type(tuning) :: load
    load%offset(1) = i
    pull_on = pull(load)
  end function

  subroutine push(i, n, how, range, turn, forwards, quickly, chosen, particles, moved) bind(c)
    integer, value :: i, n
    type(settings), intent(in) :: how
    type(pair), value :: range
    complex(c_float), value :: turn
    logical, value :: forwards
    logical(c_bool), intent(in) :: quickly
    logical, intent(in) :: chosen(n)
    type(particle), intent(inout) :: particles(n)
    logical(c_bool), intent(out) :: moved(n)
    real(dp), pointer :: factors(:)
    real(dp) :: step(3)
    moved(i) = chosen(i) .and. particles(i)%alive
    if (.not. moved(i)) return
    call c_f_pointer(how%factors, factors, [n])
    step = how%origin%place*factors(i)*how%sign*merge(1, -1, forwards)*merge(2, 1, logical(quickly))
    particles(i) = particle(particles(i)%place + step, range%high - range%low + aimag(turn) + real(how%phase, c_float), .false.)
  end subroutine

  ! The two calls overlap only when the kernel runs.
  subroutine add_crosswise(i, first, second, a, b) bind(c)
    integer, value :: i, first, second
    real(dp), intent(inout) :: a(*), b(*)
    call add_first(a(i + first), b(i + first))
    call add_first(b(i + second), a(i + second))
  end subroutine

  subroutine store_through(i, address, last) bind(c)
    integer, value :: i
    type(c_ptr), value :: address
    integer, intent(inout) :: last
    integer, pointer :: numbers(:)
    call c_f_pointer(address, numbers, [i])
    numbers(i) = i*i
    if (i == 5) last = -1
  end subroutine

  real(dp) function height(i, j, low, high, u) bind(c)
    integer, value :: i, j
    integer, intent(in) :: low, high
    real(dp), intent(in) :: u(low:high, low:high)
    height = u(i, j)
  end function

  type(pair) function both_ends(i, values) bind(c)
    integer, intent(in) :: i
    real(c_float), intent(in) :: values(0:*)
    both_ends = pair(values(i), values(i))
  end function

  subroutine take_all(i, total, &
      a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, &
      a25, a26, a27, a28, a29, a30, a31, a32, a33, a34, a35, a36, a37, a38, a39, a40, a41, a42, a43, a44, a45, a46, &
      a47, a48, a49, a50, a51, a52, a53, a54, a55, a56, a57, a58, a59, a60, a61, a62, a63, a64, a65, a66, a67, a68, &
      a69, a70, a71, a72, a73, a74, a75, a76, a77, a78, a79, a80, a81, a82, a83, a84, a85, a86, a87, a88, a89, a90, &
      a91, a92, a93, a94, a95, a96, a97, a98, a99, a100, a101, a102, a103, a104, a105, a106, a107, a108, a109, a110, &
      a111, a112, a113, a114, a115, a116, a117, a118, a119, a120, a121, a122, a123, a124, a125, a126, a127) bind(c)
    integer, value :: i
    integer, intent(out) :: total(0:*)
    integer(c_int16_t), value :: &
      a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, &
      a25, a26, a27, a28, a29, a30, a31, a32, a33, a34, a35, a36, a37, a38, a39, a40, a41, a42, a43, a44, a45, a46, &
      a47, a48, a49, a50, a51, a52, a53, a54, a55, a56, a57, a58, a59, a60, a61, a62, a63, a64, a65, a66, a67, a68, &
      a69, a70, a71, a72, a73, a74, a75, a76, a77, a78, a79, a80, a81, a82, a83, a84, a85, a86, a87, a88, a89, a90, &
      a91, a92, a93, a94, a95, a96, a97, a98, a99, a100, a101, a102, a103, a104, a105, a106, a107, a108, a109, a110, &
      a111, a112, a113, a114, a115, a116, a117, a118, a119, a120, a121, a122, a123, a124, a125, a126, a127
    integer :: k
    total(i) = sum([(k, k=1, 127)]*[ &
      a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, &
      a25, a26, a27, a28, a29, a30, a31, a32, a33, a34, a35, a36, a37, a38, a39, a40, a41, a42, a43, a44, a45, a46, &
      a47, a48, a49, a50, a51, a52, a53, a54, a55, a56, a57, a58, a59, a60, a61, a62, a63, a64, a65, a66, a67, a68, &
      a69, a70, a71, a72, a73, a74, a75, a76, a77, a78, a79, a80, a81, a82, a83, a84, a85, a86, a87, a88, a89, a90, &
      a91, a92, a93, a94, a95, a96, a97, a98, a99, a100, a101, a102, a103, a104, a105, a106, a107, a108, a109, a110, &
      a111, a112, a113, a114, a115, a116, a117, a118, a119, a120, a121, a122, a123, a124, a125, a126, a127])
  end subroutine

  subroutine intrinsics(i, xs, results) bind(c)
    use, intrinsic :: ieee_arithmetic, only: ieee_is_finite
    integer, value :: i
    real(dp), intent(in) :: xs(*)
    real(dp), intent(out) :: results(84, *)
    real(dp) :: x, v(3), m(3, 3)
    real(c_float) :: s
    complex(dp) :: z, w(10)
    x = xs(i)
    s = real(x, c_float)
    z = cmplx(x, 1 - x, dp)
    v = [x, -2*x, x + i]
    m = 1
    m(2, :) = v
    w = [z/(z + 2), exp(z), log(z), sqrt(z), sin(z), cos(z), tanh(z), z**z, z**i, conjg(z)**2]
    results(1:12, i) = [exp(x), log(x), log10(x), sqrt(x), sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(x, -2d0), x**x]
    results(13:22, i) = [sinh(x), cosh(x), tanh(x), asinh(x), acosh(1 + x), atanh(x), erf(x), erfc(x), gamma(x), log_gamma(x)]
    results(23:30, i) = [hypot(x, 3d0), erfc_scaled(9*x), bessel_j0(x), bessel_y1(x), bessel_jn(i, 5*x), bessel_yn(i, 5*x), &
                         x**(-i), 2d0**x]
    results(31:38, i) = [mod(1d17*x, 7d0), modulo(-9*x, 2d0), fraction(x), scale(x, i), spacing(x)*1d16, rrspacing(x), &
                         (nearest(x, 1d0) - x)*1d16, anint(7*x)]
    results(39:46, i) = [nint(-7*x), floor(-7*x), exponent(x), i**i, popcnt(i), maxloc(v, 1), count(v > 0), modulo(-i, 3)]
    results(47:52, i) = [norm2(v), dot_product(v, v), maxval(abs(v)), product(v), abs(z), merge(1d0, 0d0, ieee_is_finite(x))]
    results(53:55, i) = matmul(m, v)
    results(56:58, i) = cshift(v, 1)
    results(59:68, i) = real(w) + 3*aimag(w)
    results(69:76, i) = results(1:8, i)
    results(70:73, i) = results(69:72, i)
    results(73:75, i) = results(74:76, i)
    m(:, 1 + mod(i, 3)) = 2*m(:, 1)
    m(2:3, 2:3) = m(1:2, 1:2)
    results(77:79, i) = [m(3, 3), m(2, 3), real(ishft(transfer(x, 0_c_int64_t), -48), dp)]
    results(80:84, i) = [exp(s), s**s, tanh(s), mod(8*s, 3.0), abs(sqrt(cmplx(s, 2, c_float)))]
  end subroutine
end module
