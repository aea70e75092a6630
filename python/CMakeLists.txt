if(SKBUILD)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
else()
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
endif()
if(NOT Python_FOUND OR (CMAKE_CROSSCOMPILING AND NOT SKBUILD))
  return()
endif()

# With the build's own python folder in PYTHONPATH, `import tmr` works.
set(package "${CMAKE_CURRENT_BINARY_DIR}/tmr")

add_library(tmr_python MODULE native/module.c native/nesting.c native/profiles.c native/region.c
                              native/spans.c native/text.c)
target_compile_definitions(tmr_python PRIVATE Py_LIMITED_API=0x030A0000)
target_compile_options(tmr_python PRIVATE -fno-plt)
target_include_directories(tmr_python SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
target_link_libraries(tmr_python PRIVATE tmr)
set_target_properties(tmr_python PROPERTIES OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so
                      C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY "$<1:${package}>"
                      INSTALL_RPATH "$ORIGIN/lib" TMR_INTERPRETER "${Python_EXECUTABLE}")

file(MAKE_DIRECTORY "${package}/bin")
file(CREATE_LINK "${PROJECT_BINARY_DIR}/src/tmr" "${package}/bin/tmr" SYMBOLIC)
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/tmr" tmr/*.py tmr/*.pyi tmr/py.typed)
foreach(file IN LISTS files)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/tmr/${file}" "${package}/${file}" SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS tmr_python LIBRARY DESTINATION .)
endif()
