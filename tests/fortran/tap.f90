! Reporting for the Fortran tests, in the Test Anything Protocol.
module tap
  implicit none
  integer :: tests_run = 0, stat
  character(600) :: message = ''
contains
  subroutine holds(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    tests_run = tests_run + 1
    print '(a, i0, 2a)', trim(merge('ok    ', 'not ok', condition))//' ', tests_run, ' - ', what
  end subroutine

  ! For a call that was given `stat` and `message`. It leaves them as neither a success nor a refusal would.
  subroutine refused(part)
    character(*), intent(in) :: part
    call holds(stat > 0 .and. index(message, part) > 0, 'refused: '//part)
    if (index(message, part) == 0) print '(2a)', '# got: ', message(:index(message//new_line('a'), new_line('a')) - 1)
    message = ''
    stat = -1
  end subroutine

  subroutine finish()
    print '(a, i0)', '1..', tests_run
  end subroutine
end module
