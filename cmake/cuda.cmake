# Only the toolkit's headers are used. Its libraries are loaded at run time.
set(tmr_has_cuda FALSE)
if(NOT TMR_CUDA)
  return()
endif()

# pyproject.toml asks pip for these. They are gone after the build, so tmr is not told their folder.
if(tmr_in_wheel)
  find_path(pip_headers cupti_range_profiler.h PATH_SUFFIXES nvidia/cu13/include NO_CACHE
            PATHS ${CMAKE_PREFIX_PATH} NO_DEFAULT_PATH)
endif()

if(tmr_in_wheel AND pip_headers)
  set(tmr_has_cuda TRUE)
  set(cuda_headers "${pip_headers}")
  set(cuda_origin "pip's CUDA headers")
else()
  find_package(CUDAToolkit QUIET)
  if(CUDAToolkit_FOUND)
    set(cupti_extras "${CUDAToolkit_BIN_DIR}/../extras/CUPTI")
    find_path(TMR_CUPTI_INCLUDE_DIR cupti_range_profiler.h
              HINTS ${CUDAToolkit_INCLUDE_DIRS} "${cupti_extras}/include")
    find_library(TMR_CUPTI_LIBRARY cupti HINTS "${CUDAToolkit_LIBRARY_DIR}" "${cupti_extras}/lib64")
    mark_as_advanced(TMR_CUPTI_INCLUDE_DIR TMR_CUPTI_LIBRARY)
  endif()
  if(CUDAToolkit_FOUND AND TMR_CUPTI_INCLUDE_DIR AND TMR_CUPTI_LIBRARY)
    set(tmr_has_cuda TRUE)
    set(cuda_headers "${TMR_CUPTI_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
    set(cuda_origin "CUDA ${CUDAToolkit_VERSION}")
  endif()
endif()

if(tmr_has_cuda)
  message(STATUS "tmr: GPU components built with ${cuda_origin}")
  add_library(tmr_cuda_headers INTERFACE)
  target_include_directories(tmr_cuda_headers SYSTEM INTERFACE ${cuda_headers}
                             "${PROJECT_SOURCE_DIR}/src/gpu/cuda/shim")
elseif(tmr_in_wheel)
  message(FATAL_ERROR "tmr's GPU components need the CUDA Toolkit, or the nvidia packages that "
                      "pyproject.toml lists. To leave them out, give pip -Ccmake.define.TMR_CUDA=OFF")
else()
  message(STATUS "tmr: no GPU components: they need the CUDA Toolkit 12.6 Update 2 or later, with CUPTI")
endif()
