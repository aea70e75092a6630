# It needs no MPI to build: library.h says why.
add_library(tmr_pmpi SHARED bytes.c library.c reduction.c requests.c wrappers.c ../support/index.c
                            ../support/loaded_code.c ../support/notes.c)
add_library(tmr::pmpi ALIAS tmr_pmpi)
target_include_directories(tmr_pmpi PRIVATE ..)
target_compile_options(tmr_pmpi PRIVATE -fexceptions -fno-plt $<$<CONFIG:>:-O2>)
target_link_libraries(tmr_pmpi PUBLIC tmr PRIVATE ${CMAKE_DL_LIBS} -pthread)
# Or the linker would drop an MPI library whose every function it has found here.
target_link_options(tmr_pmpi INTERFACE LINKER:--no-as-needed)
set_target_properties(tmr_pmpi PROPERTIES OUTPUT_NAME tmr-mpi EXPORT_NAME pmpi C_VISIBILITY_PRESET hidden
                                          INSTALL_RPATH "$ORIGIN"
                                          LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/..")
