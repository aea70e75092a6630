include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/tmr")

if(tmr_in_wheel)
  install(TARGETS tmr tmr_static tmr_pmpi EXPORT tmr LIBRARY NAMELINK_SKIP)
else()
  install(TARGETS tmr tmr_static tmr_pmpi EXPORT tmr)
endif()
# CMake strips no archive, and this one's debugging information is larger than all the rest.
install(CODE "set(archive \"${CMAKE_INSTALL_LIBDIR}/libtmr.a\")
              cmake_path(ABSOLUTE_PATH archive BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
              if(CMAKE_INSTALL_DO_STRIP)
                execute_process(COMMAND \"${CMAKE_STRIP}\" --strip-debug \"\$ENV{DESTDIR}\${archive}\")
              endif()")
install(TARGETS tmr_command tmr_preload LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(FILES docs/tmr.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(DIRECTORY include/tmr TYPE INCLUDE)
install(EXPORT tmr NAMESPACE tmr:: FILE tmr-targets.cmake DESTINATION "${package_folder}")

write_basic_package_version_file(tmr-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tmr-config.cmake cmake/mpi.cmake "${PROJECT_BINARY_DIR}/tmr-config-version.cmake"
        DESTINATION "${package_folder}")

# Relative to the .pc file, so that the installation can be moved.
file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/tmr.pc.in tmr.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/tmr.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
