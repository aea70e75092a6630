# `cpack` in the build folder makes a tarball, and a .deb where there is dpkg.
set(CPACK_PACKAGE_NAME tmr-profiler)
set(CPACK_PACKAGE_VENDOR "The tmr authors")
set(CPACK_PACKAGE_CONTACT "The tmr authors" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION
    "tmr shows the regions, functions and GPU work of a program in one call tree.
This package has the tmr command, and the C library with its headers.")
set(CPACK_PACKAGE_FILE_NAME "${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/${CPACK_PACKAGE_NAME}" RENAME copyright)

find_program(TMR_DPKG_SHLIBDEPS dpkg-shlibdeps)
mark_as_advanced(TMR_DPKG_SHLIBDEPS)
if(TMR_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
file(WRITE "${PROJECT_BINARY_DIR}/debian/triggers" "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${PROJECT_BINARY_DIR}/debian/triggers")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# dpkg-shlibdeps cannot see libraries that are loaded at run time.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libjansson4 (>= 2.11), libhwloc15 (>= 2.1)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libdw1t64 | libdw1")
include(CPack)

# All that the packages hold, without the tests.
add_custom_target(tmr_packaged)
add_dependencies(tmr_packaged tmr_command tmr_static)
if(TARGET tmr_fortran)
  add_dependencies(tmr_packaged tmr_fortran)
endif()
