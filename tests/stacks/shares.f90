! A program that knows nothing of tmr. heavy does three times the work of light.
module sums
   implicit none
contains
   subroutine heavy(total)
      double precision, intent(inout) :: total
      integer :: i
      do i = 1, 45000000
         total = total + 1d0/i
      end do
   end subroutine

   subroutine light(total)
      double precision, intent(inout) :: total
      integer :: i
      do i = 1, 15000000
         total = total + 1d0/i
      end do
   end subroutine
end module

program shares
   use sums
   implicit none
   double precision :: total
   integer :: round
   total = 0
   !$omp parallel do reduction(+:total)
   do round = 1, 50
      call heavy(total)
      call light(total)
   end do
   if (total <= 0) error stop
end program
