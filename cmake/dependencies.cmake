find_package(Threads REQUIRED)
find_package(PkgConfig QUIET)
find_path(TMR_LIBDW_INCLUDE_DIR elfutils/libdw.h)
mark_as_advanced(TMR_LIBDW_INCLUDE_DIR)

# Without pkg-config, the header tells whether the library will be missing too.
macro(tmr_need_library name oldest)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(tmr_${name} QUIET ${name}>=${oldest})
  else()
    find_path(tmr_${name}_FOUND ${name}.h NO_CACHE)
  endif()
  if(NOT tmr_${name}_FOUND)
    tmr_lacks("${name} ${oldest} or later" lib${name}-dev ${name}-devel)
  endif()
endmacro()

if(NOT PKG_CONFIG_FOUND)
  tmr_lacks(pkg-config pkg-config pkgconf-pkg-config)
endif()
tmr_need_library(jansson 2.11)
tmr_need_library(hwloc 2.1)
if(tmr_in_wheel)
  # pip hides a build's remarks, so nothing may be left out with only a remark.
  if(NOT TMR_LIBDW_INCLUDE_DIR)
    tmr_lacks("elfutils' libdw" libdw-dev elfutils-devel)
  endif()
  find_package(Python QUIET COMPONENTS Interpreter Development.Module)
  if(NOT Python_Development.Module_FOUND)
    tmr_lacks("Python's headers" python3-dev python3-devel)
  endif()
endif()
tmr_stop_if_lacking()
pkg_check_modules(tmr_dependencies REQUIRED IMPORTED_TARGET GLOBAL jansson hwloc)

# A wheel has copies. They get a folder apart, or a program's run path to libtmr would find them too.
set(tmr_shipped_folder "${CMAKE_INSTALL_LIBDIR}/tmr")
set(tmr_shipped_libraries "")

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
    string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" tmr_${name}_found "${real_path}")
    set(${variable} "${tmr_${name}_found}")
    if(tmr_in_wheel)
      list(APPEND tmr_shipped_libraries ${name})
      get_filename_component(file_name "${tmr_${name}_found}" NAME)
      set(${variable} "$ORIGIN/../${tmr_shipped_folder}/${file_name}") # from bin as from lib
    endif()
  endif()
  target_compile_definitions(tmr_dependency_headers INTERFACE ${variable}="${${variable}}")
endforeach()

# elfutils is loaded in the same way. Without it there are no source lines, and GPU code cannot be read.
set(TMR_LIBDW_FILE libdw.so.1 CACHE STRING "The libdw that tmr loads")
set(TMR_LIBELF_FILE libelf.so.1 CACHE STRING "The libelf that tmr loads")
if(TMR_LIBDW_INCLUDE_DIR)
  target_include_directories(tmr_dependency_headers SYSTEM INTERFACE "${TMR_LIBDW_INCLUDE_DIR}")
  target_compile_definitions(tmr_dependency_headers INTERFACE TMR_LIBDW_FILE="${TMR_LIBDW_FILE}"
                                                              TMR_LIBELF_FILE="${TMR_LIBELF_FILE}")
else()
  message(STATUS "tmr: no source lines, inlined functions or sweeps of unmodified programs: they need libdw-dev")
endif()
