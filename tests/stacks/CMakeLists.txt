# Optimized, with no frame pointers, as users' programs are. A tail call would leave no frame.
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-O2;-g;-fno-optimize-sibling-calls>")
add_compile_definitions(HAS_LIBDW=$<BOOL:${TMR_LIBDW_INCLUDE_DIR}>)

tmr_test(samples test_samples.c)
tmr_test(sampled_host test_sampled_host.cpp)

foreach(name apple melon stripped split)
  add_library(${name} MODULE plugin.c)
  target_compile_definitions(${name} PRIVATE WORKER=${name})
  add_dependencies(test_samples ${name})
  add_dependencies(test_sampled_host ${name})
endforeach()
target_link_options(stripped PRIVATE -s)
add_custom_command(TARGET split POST_BUILD
  COMMAND "${CMAKE_OBJCOPY}" --only-keep-debug libsplit.so split.debug
  COMMAND "${CMAKE_OBJCOPY}" --strip-all --add-gnu-debuglink=split.debug libsplit.so)

# Programs for `tmr run --stacks`.
add_executable(shares_c shares.c)
add_executable(manners manners.c)
add_executable(future_python shares.c future_python.c)
set_target_properties(future_python PROPERTIES ENABLE_EXPORTS ON)
foreach(program shares_c manners future_python)
  target_link_libraries(${program} PRIVATE Threads::Threads)
endforeach()
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  add_executable(shares_fortran shares.f90)
  target_compile_options(shares_fortran PRIVATE -O2 -g -fopenmp)
  target_link_options(shares_fortran PRIVATE -fopenmp)
endif()

if(tmr_has_cuda)
  # Its frames are known for CUDA's by the name of the file.
  list(TRANSFORM fake_cuda_sources PREPEND ../ OUTPUT_VARIABLE sources)
  add_library(fake_cuda_library SHARED ${sources} ../fake_cuda/alone.c)
  set_target_properties(fake_cuda_library PROPERTIES OUTPUT_NAME cupti.fake)
  target_include_directories(fake_cuda_library PUBLIC .. ../harness "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(fake_cuda_library PUBLIC tmr_cuda_headers PkgConfig::cmocka Threads::Threads m)
  tmr_test(gpu_paths test_gpu_paths.c)
  target_link_libraries(test_gpu_paths PRIVATE fake_cuda_library)
  add_library(torch_cpu SHARED fake_torch.c)
  target_link_libraries(torch_cpu PRIVATE fake_cuda_library)
endif()
