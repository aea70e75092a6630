find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(tmr_dependencies IMPORTED_TARGET GLOBAL jansson>=2.11 hwloc>=2.1)
if(NOT tmr_dependencies_FOUND)
  message(FATAL_ERROR "tmr needs jansson and hwloc. On Debian or Ubuntu: "
                      "apt-get install libjansson-dev libhwloc-dev")
endif()

# tmr does not link these two, but loads them at run time: src/private/libraries.h says why. A package
# that ships them beside libtmr sets the variables, as in -DTMR_HWLOC_FILE='$ORIGIN/libhwloc.so.15'.
add_library(tmr_dependency_headers INTERFACE)
target_include_directories(tmr_dependency_headers SYSTEM INTERFACE ${tmr_dependencies_INCLUDE_DIRS})
foreach(name jansson hwloc)
  string(TOUPPER "TMR_${name}_FILE" variable)
  set(${variable} "" CACHE STRING "The ${name} that tmr loads; by default, the one that pkg-config finds")
  if(NOT ${variable})
    find_library(tmr_${name}_link lib${name}.so NO_CACHE
                 HINTS ${tmr_dependencies_LIBRARY_DIRS} ${tmr_dependencies_${name}_LIBDIR} ENV LIBRARY_PATH)
    if(NOT tmr_${name}_link)
      message(FATAL_ERROR "tmr needs ${name} as a shared library, and there is no lib${name}.so")
    endif()
    # libhwloc.so.15.6.0 becomes libhwloc.so.15, which outlasts an upgrade.
    file(REAL_PATH "${tmr_${name}_link}" real_path)
    string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" ${variable} "${real_path}")
  endif()
  target_compile_definitions(tmr_dependency_headers INTERFACE ${variable}="${${variable}}")
endforeach()

# elfutils is loaded in the same way. Without it there are no source lines, and GPU code cannot be read.
find_path(TMR_LIBDW_INCLUDE_DIR elfutils/libdw.h)
mark_as_advanced(TMR_LIBDW_INCLUDE_DIR)
set(TMR_LIBDW_FILE libdw.so.1 CACHE STRING "The libdw that tmr loads")
set(TMR_LIBELF_FILE libelf.so.1 CACHE STRING "The libelf that tmr loads")
if(TMR_LIBDW_INCLUDE_DIR)
  target_include_directories(tmr_dependency_headers SYSTEM INTERFACE "${TMR_LIBDW_INCLUDE_DIR}")
  target_compile_definitions(tmr_dependency_headers INTERFACE TMR_LIBDW_FILE="${TMR_LIBDW_FILE}"
                                                              TMR_LIBELF_FILE="${TMR_LIBELF_FILE}")
else()
  message(STATUS "tmr: no source lines, inlined functions or sweeps of unmodified programs: they need libdw-dev")
endif()

# Only the toolkit's headers are used. Its libraries are loaded at run time.
set(tmr_has_cuda FALSE)
if(TMR_CUDA)
  find_package(CUDAToolkit QUIET)
endif()
if(TMR_CUDA AND CUDAToolkit_FOUND)
  set(cupti_extras "${CUDAToolkit_BIN_DIR}/../extras/CUPTI")
  find_path(TMR_CUPTI_INCLUDE_DIR cupti_range_profiler.h
            HINTS ${CUDAToolkit_INCLUDE_DIRS} "${cupti_extras}/include")
  find_library(TMR_CUPTI_LIBRARY cupti HINTS "${CUDAToolkit_LIBRARY_DIR}" "${cupti_extras}/lib64")
  mark_as_advanced(TMR_CUPTI_INCLUDE_DIR TMR_CUPTI_LIBRARY)
  if(TMR_CUPTI_INCLUDE_DIR AND TMR_CUPTI_LIBRARY)
    set(tmr_has_cuda TRUE)
  endif()
endif()

if(tmr_has_cuda)
  message(STATUS "tmr: GPU components built with CUDA ${CUDAToolkit_VERSION}")
  add_library(tmr_cuda_headers INTERFACE)
  target_include_directories(tmr_cuda_headers SYSTEM INTERFACE "${TMR_CUPTI_INCLUDE_DIR}"
                             ${CUDAToolkit_INCLUDE_DIRS} "${PROJECT_SOURCE_DIR}/src/gpu/cuda/shim")
elseif(TMR_CUDA)
  message(STATUS "tmr: no GPU components: they need the CUDA Toolkit 12.6 Update 2 or later, with CUPTI")
endif()
