find_path(TMR_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(TMR_NVTX_INCLUDE_DIR)
  foreach(name ranges ranges_tmr ranges_tmr_static)
    add_executable(${name} ranges.c)
    target_include_directories(${name} SYSTEM PRIVATE "${TMR_NVTX_INCLUDE_DIR}")
    target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/include")
    target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  endforeach()
  foreach(library tmr tmr_static)
    target_link_libraries(ranges_${library} PRIVATE ${library})
    target_compile_definitions(ranges_${library} PRIVATE USES_TMR)
  endforeach()

  if(EXISTS "${TMR_NVTX_INCLUDE_DIR}/nvtx3/nvToolsExtPayload.h")
    add_executable(payloads payloads.c)
    target_include_directories(payloads SYSTEM PRIVATE "${TMR_NVTX_INCLUDE_DIR}")
    target_link_libraries(payloads PRIVATE ${CMAKE_DL_LIBS})
  endif()

  add_executable(habits habits.c)
  target_include_directories(habits SYSTEM PRIVATE "${TMR_NVTX_INCLUDE_DIR}")
  target_link_libraries(habits PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  add_executable(steps steps.c)
  target_include_directories(steps SYSTEM PRIVATE "${TMR_NVTX_INCLUDE_DIR}")
  target_link_libraries(steps PRIVATE ${CMAKE_DL_LIBS})
  add_executable(first_release first_release.c)
  add_library(slow_storage MODULE slow_storage.c)
  add_library(other_malloc MODULE other_malloc.c)
endif()

add_executable(laps laps.c)
target_link_libraries(laps PRIVATE tmr::tmr)

# ./dev setup --all puts Hatchet into an environment of its own.
set(python "${PROJECT_SOURCE_DIR}/build/python/bin/python")
if(NOT EXISTS "${python}")
  set(python "${TMR_PYTHON}")
endif()

foreach(name reading brief findings diff diff_names merge statistics extremes export run nvtx host html html_overview stacks)
  add_test(NAME cli_${name} COMMAND "${python}" -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
  set_tests_properties(cli_${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
    ENVIRONMENT "TMR_COMMAND=$<TARGET_FILE:tmr_command>;TMR_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}")
endforeach()
set_tests_properties(cli_reading cli_merge cli_html cli_html_overview PROPERTIES LABELS packaging)
if(CMAKE_C_FLAGS MATCHES "-fsanitize") # other programs lack the sanitizer's runtime
  set_tests_properties(cli_run cli_nvtx cli_host cli_stacks PROPERTIES LABELS packaging)
  set_tests_properties(cli_extremes PROPERTIES DISABLED ON) # a sanitizer cannot run under a cap on memory
endif()
