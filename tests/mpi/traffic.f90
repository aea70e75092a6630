! Calls MPI through both of its modules, and asks for the merged profile.
subroutine modern(values)
    use mpi_f08
    implicit none
    double precision, intent(inout) :: values(10)

    call MPI_Bcast(values, 10, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD)
end subroutine

program traffic
    use mpi
    use tmr
    implicit none
    double precision :: values(10) = 1
    integer :: parts(16) = 0, error

    call MPI_Init(error)
    call tmr_mpi_reduce_at_finalize()
    call tmr_push("solve")
    call MPI_Allreduce(MPI_IN_PLACE, values, 4, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, parts, 3, MPI_INTEGER, MPI_COMM_WORLD, error)
    call modern(values)
    call tmr_pop("solve")
    call MPI_Finalize(error)
    if (nint(values(1)) /= 2) stop 1
end program
