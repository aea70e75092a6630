# How a wheel differs from other installations. Its prefix is the Python package's folder.

# A wheel cannot hold symbolic links, and would have a whole copy in place of each.
set_target_properties(tmr PROPERTIES VERSION 0)
file(WRITE "${PROJECT_BINARY_DIR}/wheel/libtmr.so" "INPUT(libtmr.so.0)\n")
install(FILES "${PROJECT_BINARY_DIR}/wheel/libtmr.so" DESTINATION "${CMAKE_INSTALL_LIBDIR}")

# pip puts these two into its own prefix, where the shell and man look.
set(CMAKE_INSTALL_MANDIR "${SKBUILD_DATA_DIR}/share/man")
add_executable(tmr_launcher src/launcher/launcher.c)
target_include_directories(tmr_launcher PRIVATE include)
install(PROGRAMS $<TARGET_FILE:tmr_launcher> DESTINATION "${SKBUILD_SCRIPTS_DIR}" RENAME tmr)

# The places are Debian's, Fedora's, and those of a library that has a prefix to itself.
function(ship_license name library)
  string(TOUPPER "TMR_${name}_LICENSE" variable)
  string(REGEX REPLACE ".*/(.*)\\.so\\." "\\1" debian_package "${library}")
  string(REGEX REPLACE "/lib(64)?/([^/]*-linux-[^/]*/)?[^/]*$" "" prefix "${library}")
  find_file(${variable} NAMES copyright LICENSE COPYING COPYING.txt PATHS "${prefix}/share" NO_DEFAULT_PATH
            PATH_SUFFIXES doc/${debian_package} licenses/${name} licenses/${name}-libs doc/${name}
            DOC "The licence of the ${name} that goes into the wheel")
  if(${variable})
    install(FILES "${${variable}}" DESTINATION "${SKBUILD_METADATA_DIR}/licenses" RENAME LICENSE.${name})
  else()
    message(WARNING "The wheel lacks ${name}'s licence. Before you pass it on, name that file in ${variable}.")
  endif()
endfunction()

foreach(name ${tmr_shipped_libraries})
  get_filename_component(file_name "${tmr_${name}_found}" NAME)
  file(REAL_PATH "${tmr_${name}_found}" real_path)
  install(FILES "${real_path}" DESTINATION "${tmr_shipped_folder}" RENAME "${file_name}")
  ship_license(${name} "${tmr_${name}_found}")
endforeach()
