# tmr::mpi is only a header, so it takes the MPI of the project that uses it.
if(NOT TARGET tmr::mpi)
  find_package(MPI QUIET) # which may leave its targets behind even if it finds nothing
  foreach(language C CXX)
    if(MPI_${language}_FOUND AND NOT TARGET tmr::mpi)
      add_library(tmr::mpi INTERFACE IMPORTED GLOBAL)
      target_link_libraries(tmr::mpi INTERFACE tmr::tmr MPI::MPI_${language})
      target_compile_definitions(tmr::mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    endif()
  endforeach()
endif()
