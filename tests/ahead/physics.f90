! What the tests' kernels share with their program.
module physics
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: dp, particle, settings, pair, tuning, weights, table, gravity, tuned, set_drag, dragged, pull, smoothed, add_first

  integer, parameter :: dp = c_double
  real(dp), parameter :: weights(-1:1) = [0.25_dp, 0.5_dp, 0.25_dp]

  type, bind(c) :: particle
    real(dp) :: place(3)
    real(c_float) :: charge
    logical(c_bool) :: alive
  end type

  type, bind(c) :: settings
    integer(c_int8_t) :: sign
    type(particle) :: origin
    complex(dp) :: phase
    type(c_ptr) :: factors
  end type

  type, bind(c) :: pair
    real(c_float) :: low, high
  end type

  type :: tuning
    logical :: on = .true.
    real(dp) :: offset(2) = 0
  contains
    procedure :: weight
  end type

  real(dp) :: gravity = 9.81_dp, table(100), drag
  type(tuning) :: tuned

contains

  subroutine set_drag(value)
    real(dp), intent(in) :: value
    if (value < 0) error stop 'only the host calls this'
    drag = value
  end subroutine

  elemental real(dp) function dragged(speed)
    real(dp), intent(in) :: speed
    dragged = speed*(1 - drag)
  end function

  pure real(dp) function weight(self)
    class(tuning), intent(in) :: self
    weight = gravity*self%offset(1)
  end function

  ! gfortran's statements do not show what this calls.
  pure real(dp) function pull(on)
    class(tuning), intent(in) :: on
    pull = on%weight()
  end function

  pure real(dp) function smoothed(row)
    real(dp), intent(in) :: row(:)
    smoothed = sum(weights*row)
  end function

  pure subroutine add_first(to, from)
    real(dp), intent(inout) :: to(*)
    real(dp), intent(in) :: from(*)
    to(1) = to(1) + from(1)
  end subroutine
end module
