# These need a GPU, and are skipped without one.
add_library(gpu_harness OBJECT kernels.cu)
target_link_libraries(gpu_harness PUBLIC harness)
target_compile_definitions(gpu_harness PUBLIC CUPTI_LIBRARY="${TMR_CUPTI_LIBRARY}")

foreach(name regions counters fork graphs idle lines passes ranges sampling stacks sweep tracing tools unmodified waits)
  tmr_test(gpu_${name} ${name}.cu)
  target_link_libraries(test_gpu_${name} PRIVATE gpu_harness)
  set_tests_properties(gpu_${name} PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
endforeach()
add_dependencies(test_gpu_regions mixed_bundles heat)
add_dependencies(test_gpu_sweep sweep)
add_dependencies(test_gpu_tools mixed_bundles launch_tool)

set_source_files_properties(lines.cu PROPERTIES COMPILE_OPTIONS -lineinfo)
foreach(which first second)
  add_library(${which}_namesake OBJECT namesakes.cu)
  target_compile_definitions(${which}_namesake PRIVATE LAUNCHER=launch_${which}_namesake)
  target_link_libraries(test_gpu_tools PRIVATE ${which}_namesake)
endforeach()

target_sources(test_gpu_graphs PRIVATE launchers.cu)
set_target_properties(test_gpu_graphs PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

target_sources(test_gpu_tracing PRIVATE per_thread.cu)
set_source_files_properties(per_thread.cu PROPERTIES COMPILE_OPTIONS --default-stream=per-thread)
target_link_libraries(test_gpu_tracing PRIVATE CUDA::cublas)
target_link_libraries(test_gpu_passes PRIVATE CUDA::cublas)

# ./dev gpu leaves its output in build/gpu_stream.jsonl.
add_executable(record_stream record_stream.cu recorder.c)
target_link_libraries(record_stream PRIVATE tmr tmr_cuda_headers PkgConfig::tmr_dependencies
                      -Wl,--no-as-needed "${TMR_CUPTI_LIBRARY}" ${CMAKE_DL_LIBS})
set_target_properties(record_stream PROPERTIES ENABLE_EXPORTS ON)
