# The interpreter lacks a sanitizer's runtime.
if(NOT TARGET tmr_python OR CMAKE_C_FLAGS MATCHES "-fsanitize")
  return()
endif()

# It has no run path, so the tests choose which copy of libtmr it gets.
add_library(python_solver MODULE solver.c)
target_link_libraries(python_solver PRIVATE tmr)
set_target_properties(python_solver PROPERTIES SKIP_BUILD_RPATH ON)

# ./dev setup --all puts pandas into an environment of its own.
set(python "${PROJECT_SOURCE_DIR}/build/python/bin/python")
if(NOT EXISTS "${python}")
  get_target_property(python tmr_python TMR_INTERPRETER)
endif()

set(environment TMR_COMMAND=$<TARGET_FILE:tmr_command> "TMR_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}"
                "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/cli"
                PYTHONDONTWRITEBYTECODE=1)
foreach(name regions blocks interleaving workers joining profiles)
  add_test(NAME python_${name} COMMAND "${python}" "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
  set_tests_properties(python_${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endforeach()
