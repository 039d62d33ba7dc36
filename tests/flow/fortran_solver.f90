! Lets C++ drive the Fortran solver. fortran_solver.hpp has the other side.
module fortran_solver
  use, intrinsic :: iso_c_binding
  use euler
  use flow_solver
  implicit none

contains

  type(c_ptr) function fortran_flow_start(nx, ny, cell_width, has_walls_x, has_walls_y, end_time, initial) bind(c)
    integer(c_int), value :: nx, ny
    real(dp), value :: cell_width, end_time
    logical(c_bool), value :: has_walls_x, has_walls_y
    type(conserved), intent(in) :: initial(nx, ny)
    type(solver), pointer :: gas
    allocate (gas)
    call gas%start(problem(nx, ny, cell_width, logical(has_walls_x), logical(has_walls_y), end_time), initial)
    fortran_flow_start = c_loc(gas)
  end function

  function solver_at(handle) result(gas)
    type(c_ptr), intent(in) :: handle
    type(solver), pointer :: gas
    call c_f_pointer(handle, gas)
  end function

  subroutine fortran_flow_step(handle) bind(c)
    type(c_ptr), value :: handle
    type(solver), pointer :: gas
    gas => solver_at(handle)
    call gas%step()
  end subroutine

  subroutine fortran_flow_look(handle, state, now, means) bind(c)
    type(c_ptr), value :: handle
    type(c_ptr), intent(out) :: state
    type(clock), intent(out) :: now
    type(conserved), intent(out) :: means
    type(solver), pointer :: gas
    gas => solver_at(handle)
    state = gas%state
    now = gas%read_clock()
    means = gas%means()
  end subroutine

  subroutine fortran_flow_finish(handle) bind(c)
    type(c_ptr), value :: handle
    type(solver), pointer :: gas
    gas => solver_at(handle)
    call gas%finish()
    deallocate (gas)
  end subroutine
end module
