file(GLOB comparing CONFIGURE_DEPENDS ../compare/*.c)

# The command holds the library's objects, since it uses what they do not export.
add_executable(tmr_command main.c cli.c diff.c executable.c export.c list.c merge.c report.c run.c
               timelines.c
               $<IF:$<BOOL:${tmr_has_cuda}>,gpu_facts.c,without_cuda.c> ${comparing}
               ../formats/exports/csv.c ../formats/exports/folded.c ../formats/exports/hatchet.c)
target_include_directories(tmr_command PRIVATE "${PROJECT_SOURCE_DIR}/include" ..)
target_link_libraries(tmr_command PRIVATE tmr_objects tmr_html tmr_dependency_headers ${libraries}
                                          $<$<BOOL:${tmr_has_cuda}>:tmr_cuda_headers>)
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
target_compile_definitions(tmr_command PRIVATE TMR_BIN_TO_LIB="${bin_to_lib}"
                                               TMR_PRELOAD="$<TARGET_FILE_NAME:tmr_preload>"
                                               TMR_MPI_LIBRARY="$<TARGET_FILE_NAME:tmr_pmpi>")

# Plugins that `tmr list` loads must register with the command's own copy.
set_target_properties(tmr_command PROPERTIES OUTPUT_NAME tmr ENABLE_EXPORTS ON
                                             RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/..")

add_library(tmr_preload MODULE ../preload/preload.c ../preload/stand_ins.c
            ../preload/sampling_stand_ins.c ../support/notes.c)
target_include_directories(tmr_preload PRIVATE ..)
target_compile_definitions(tmr_preload PRIVATE TMR_LIBRARY="$<TARGET_SONAME_FILE_NAME:tmr>")
target_link_libraries(tmr_preload PRIVATE ${CMAKE_DL_LIBS} -pthread)
set_target_properties(tmr_preload PROPERTIES OUTPUT_NAME tmr-run C_VISIBILITY_PRESET hidden
                                             LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/..")
add_dependencies(tmr_command tmr_preload tmr_pmpi tmr)
