# tmr_lacks(what debian_package fedora_package) notes something that the build needs.
macro(tmr_lacks what debian_package fedora_package)
  list(APPEND tmr_lacking "${what}")
  string(APPEND tmr_debian_packages " ${debian_package}")
  string(APPEND tmr_fedora_packages " ${fedora_package}")
endmacro()

# One message has them all, so that one command installs them.
function(tmr_stop_if_lacking)
  if(tmr_lacking)
    list(JOIN tmr_lacking ", " things)
    message(FATAL_ERROR "tmr cannot be built without: ${things}\n"
                        "  Debian, Ubuntu: apt-get install${tmr_debian_packages}\n"
                        "  Fedora, RHEL:   dnf install${tmr_fedora_packages}\n")
  endif()
endfunction()

# pip brings CMake to machines that have no compiler, and CMake's own message names no package.
if(SKBUILD AND NOT PROJECT_NAME AND NOT CMAKE_C_COMPILER AND NOT CMAKE_TOOLCHAIN_FILE)
  separate_arguments(tmr_compiler_words UNIX_COMMAND "$ENV{CC}")
  list(POP_FRONT tmr_compiler_words tmr_named_compiler)
  find_program(tmr_some_compiler NAMES ${tmr_named_compiler} cc gcc clang NO_CACHE)
  if(NOT tmr_some_compiler)
    tmr_lacks("a C compiler" "gcc libc6-dev" gcc)
    tmr_stop_if_lacking()
  endif()
endif()
