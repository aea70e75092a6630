# The older kind of rpath, which LD_LIBRARY_PATH does not override, and which tmr would inherit.
add_link_options(LINKER:--disable-new-dtags)

# A program's own jansson and hwloc: the names of the real ones, in a folder apart.
foreach(name_and_version "jansson;4" "hwloc;15")
  list(POP_FRONT name_and_version name version)
  add_library(own_${name} SHARED own_library.c)
  target_compile_definitions(own_${name} PRIVATE OWN_${name})
  target_include_directories(own_${name} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(own_${name} PRIVATE tmr_dependency_headers)
  set_target_properties(own_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
                                               LIBRARY_OUTPUT_DIRECTORY own)
endforeach()

add_library(extension MODULE extension.c)
add_library(extension_object OBJECT extension.c)
add_library(thread_local MODULE thread_local.c)
add_library(hwloc_plugin MODULE hwloc_plugin.c)
set_target_properties(hwloc_plugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY plugins)
target_link_libraries(extension PRIVATE own_jansson own_hwloc)
target_link_libraries(extension_object PUBLIC own_jansson own_hwloc)

# steps_<library> links that kind of tmr, and steps_<library>_own also the program's own libraries.
add_custom_target(linking_programs DEPENDS extension thread_local hwloc_plugin label_plugin static_plugin
                                           tmr_command)
foreach(library none tmr tmr_static)
  foreach(program steps_${library} steps_${library}_own)
    add_executable(${program} steps.c)
    add_dependencies(linking_programs ${program})
    target_include_directories(${program} PRIVATE "${PROJECT_SOURCE_DIR}/include")
    target_link_libraries(${program} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
    if(library STREQUAL none)
      target_compile_definitions(${program} PRIVATE TMR_DISABLE)
    else()
      target_link_libraries(${program} PRIVATE ${library})
    endif()
  endforeach()
  target_link_libraries(steps_${library}_own PRIVATE extension_object)
endforeach()
target_sources(steps_tmr_static PRIVATE failing_loader.c)
target_link_options(steps_tmr_static PRIVATE LINKER:--wrap=dlmopen)

add_executable(steps_fixed_address steps.c)
target_link_libraries(steps_fixed_address PRIVATE tmr_static)
target_link_options(steps_fixed_address PRIVATE -no-pie)
add_dependencies(linking_programs steps_fixed_address)

add_test(NAME linking COMMAND "${TMR_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/test_linking.py")
set(environment TMR_COMMAND=$<TARGET_FILE:tmr_command> "TMR_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}"
                "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli" "TMR_C_FLAGS=${CMAKE_C_FLAGS}")
set_tests_properties(linking PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
