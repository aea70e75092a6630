pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
set(kept_profiles "${CMAKE_CURRENT_BINARY_DIR}/profiles")

add_library(harness OBJECT harness/helpers.c harness/known.c harness/process.c)
target_include_directories(harness PUBLIC harness "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(harness PUBLIC PkgConfig::cmocka PkgConfig::tmr_dependencies Threads::Threads m ${CMAKE_DL_LIBS})
target_compile_definitions(harness PUBLIC KEPT_PROFILES="${kept_profiles}"
                           SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}"
                           EMULATOR="${CMAKE_CROSSCOMPILING_EMULATOR}")

# tmr_test(name sources... [LIBRARY target]) makes the program test_<name>.
function(tmr_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" LIBRARY "")
  add_executable(test_${name} ${test_UNPARSED_ARGUMENTS})
  target_link_libraries(test_${name} PRIVATE harness $<IF:$<BOOL:${test_LIBRARY}>,${test_LIBRARY},tmr>)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
endfunction()

foreach(name regions components values text misuse pauses limits threads process plugins killed output
             settings reader model tools passes descriptors short_laps distributions left_out followers fold)
  tmr_test(${name} test_${name}.c)
endforeach()
tmr_test(gaps test_gaps.c)
add_dependencies(test_gaps tmr_command)
tmr_test(derive test_derive.c LIBRARY tmr_objects)
target_include_directories(test_derive PRIVATE "${PROJECT_SOURCE_DIR}/src")
foreach(name gather labels demangle)
  tmr_test(${name} test_${name}.c LIBRARY tmr_objects)
  target_include_directories(test_${name} PRIVATE "${PROJECT_SOURCE_DIR}/src")
endforeach()
tmr_test(cxx test_cxx.cpp)
tmr_test(process_static test_process.c LIBRARY tmr_static)
tmr_test(allocation test_allocation.c LIBRARY tmr_static)
target_link_options(test_allocation PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strndup,--wrap=pthread_mutex_lock)

foreach(library tmr tmr_static)
  tmr_test(configure_${library} test_configure.c LIBRARY ${library})
endforeach()
add_dependencies(test_configure_tmr component_plugin)
target_compile_definitions(test_configure_tmr PRIVATE TAKES_PLUGINS)

add_executable(loader loader.c)
target_link_libraries(loader PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
foreach(kind label component static)
  add_library(${kind}_plugin MODULE plugin.c)
  target_link_libraries(${kind}_plugin PRIVATE $<IF:$<STREQUAL:${kind},static>,tmr_static,tmr>)
  add_dependencies(test_plugins ${kind}_plugin loader)
endforeach()
target_compile_definitions(component_plugin PRIVATE WITH_COMPONENT)

# A locale with a decimal comma, whether or not the machine has generated one.
if(EXISTS /usr/share/i18n/locales/de_DE AND NOT EXISTS "${CMAKE_CURRENT_BINARY_DIR}/locales/de_DE")
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/locales")
  execute_process(COMMAND localedef -i de_DE -f ISO-8859-15 "${CMAKE_CURRENT_BINARY_DIR}/locales/de_DE")
endif()

add_library(passive_library OBJECT instrumented_library.c)
target_compile_definitions(passive_library PRIVATE TMR_PASSIVE)
target_link_libraries(passive_library PRIVATE tmr)
add_executable(disabled_program instrumented_library.c)
target_compile_definitions(disabled_program PRIVATE TMR_DISABLE)
target_include_directories(disabled_program PRIVATE "${PROJECT_SOURCE_DIR}/include")
tmr_test(quiet test_quiet.c $<TARGET_OBJECTS:passive_library>)
add_dependencies(test_quiet disabled_program)

tmr_test(consumers test_consumers.c LIBRARY tmr_objects)
target_include_directories(test_consumers PRIVATE "${PROJECT_SOURCE_DIR}/src")

add_subdirectory(hpc)

if(tmr_has_cuda)
  set(fake_cuda_sources fake_cuda/chip.c fake_cuda/counters.c fake_cuda/driver.c fake_cuda/graphs.c
                        fake_cuda/launches.c fake_cuda/memory.c fake_cuda/modules.c fake_cuda/pc_sampling.c
                        fake_cuda/sampling.c fake_cuda/tracing.c)
  add_compile_definitions(CUBIN_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
  add_library(fake_cuda OBJECT ${fake_cuda_sources})
  target_link_libraries(fake_cuda PUBLIC harness tmr_cuda_headers)
  set(fake_gpu_tests tracing graphs counting lap_passes misses replay sampling sweep cuda_event tool_gpu
                     recorded_gpu waits idle timed_share)

  # cubin(name source options...)
  function(cubin name source)
    add_custom_command(OUTPUT ${name}.cubin DEPENDS ${source}
      COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -arch=sm_90 -cubin ${ARGN} -o ${name}.cubin
              "${CMAKE_CURRENT_SOURCE_DIR}/${source}")
    target_sources(cubins PRIVATE ${name}.cubin)
  endfunction()
  add_custom_target(cubins)
  if(CUDAToolkit_NVCC_EXECUTABLE AND TMR_LIBDW_INCLUDE_DIR)
    cubin(launchers gpu/launchers.cu -rdc=true)
    cubin(bare fake_cuda/specimens.cu)
    cubin(with_lines fake_cuda/specimens.cu -lineinfo)
    cubin(shifted fake_cuda/specimens.cu -lineinfo -DSHIFTED)
    cubin(linked fake_cuda/specimens.cu -lineinfo -rdc=true)
    target_compile_definitions(fake_cuda INTERFACE HAS_CUBINS)
    list(APPEND fake_gpu_tests lines modules unmodified)
  endif()

  foreach(name ${fake_gpu_tests})
    tmr_test(${name} test_${name}.c)
    target_link_libraries(test_${name} PRIVATE fake_cuda)
    set_target_properties(test_${name} PROPERTIES ENABLE_EXPORTS ON)
    add_dependencies(test_${name} cubins)
  endforeach()
  add_dependencies(test_tool_gpu launch_tool)

  add_library(nvtx_printer MODULE nvtx_printer.c)
  target_link_libraries(nvtx_printer PRIVATE tmr_cuda_headers)
  tmr_test(nvtx test_nvtx.c)
  add_dependencies(test_nvtx nvtx_printer)

  tmr_test(real_cupti test_real_cupti.c LIBRARY tmr_objects)
  target_include_directories(test_real_cupti PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(test_real_cupti PRIVATE tmr_cuda_headers)
  set_tests_properties(real_cupti PROPERTIES LABELS packaging)
endif()

add_subdirectory(stacks)

# The rest run this machine's compilers and Python on what was built.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_test(NAME package COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/package.sh" "${PROJECT_SOURCE_DIR}"
                              "${PROJECT_BINARY_DIR}")
add_test(NAME exports COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/exports.sh" "${PROJECT_SOURCE_DIR}"
                              $<TARGET_FILE:tmr> $<TARGET_FILE:tmr_static>)
set_tests_properties(package exports PROPERTIES LABELS packaging TIMEOUT 600)

# The system's Python first, since that is the one that its packages are for.
find_program(TMR_PYTHON python3 HINTS /usr/bin)
if(TMR_PYTHON)
  add_test(NAME layers COMMAND "${TMR_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/layers.py" "${PROJECT_SOURCE_DIR}"
           $<TARGET_OBJECTS:tmr_objects> $<TARGET_OBJECTS:tmr_command> $<TARGET_OBJECTS:tmr_html> COMMAND_EXPAND_LISTS)
  set_tests_properties(layers PROPERTIES LABELS packaging)
  add_test(NAME schema COMMAND "${TMR_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/check_schema.py"
           "${PROJECT_SOURCE_DIR}/docs/profile.schema.json" "${CMAKE_CURRENT_SOURCE_DIR}/data" "${kept_profiles}")
  get_property(earlier_tests DIRECTORY PROPERTY TESTS)
  list(REMOVE_ITEM earlier_tests schema)
  set_tests_properties(schema PROPERTIES SKIP_RETURN_CODE 77 LABELS packaging DEPENDS "${earlier_tests}")
  add_subdirectory(cli)
  add_subdirectory(docs)
  add_subdirectory(linking)
  add_subdirectory(python)
endif()

foreach(name reader settings)
  if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
    add_executable(fuzz_${name} fuzz/${name}.c)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT fuzz/${name}.c) # for the compiler's and the linter's checks
  endif()
  target_link_libraries(fuzz_${name} PRIVATE tmr_static)
endforeach()

# Only a wheel has the launcher; this is for the compiler's and the linter's checks.
add_library(launcher OBJECT ../src/launcher/launcher.c)
target_include_directories(launcher PRIVATE "${PROJECT_SOURCE_DIR}/include")

add_subdirectory(mpi)

if(tmr_has_nvcc)
  add_subdirectory(gpu)
else()
  add_test(NAME gpu COMMAND "${CMAKE_COMMAND}" -E echo "skipped: they were not built, for want of nvcc")
  set_tests_properties(gpu PROPERTIES SKIP_REGULAR_EXPRESSION skipped LABELS gpu)
endif()
