file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c)
list(FILTER sources EXCLUDE REGEX "^(cli/|compare/|launcher/|mpi/|preload/|formats/exports/|formats/html/)")
if(tmr_has_cuda)
  list(FILTER sources EXCLUDE REGEX "without_cuda")
else()
  list(FILTER sources EXCLUDE REGEX "^(gpu/cuda/|components/(cupti_(common|perfworks|pm_sampling)/|cuda_|nvtx))")
endif()
if(TMR_LIBDW_INCLUDE_DIR)
  list(FILTER sources EXCLUDE REGEX "without_libdw")
else()
  list(FILTER sources EXCLUDE REGEX "symbols/debug_info|gpu/cuda/cubin")
endif()

# Most code runs once in a while, and is made small. These run at each lap, launch, record or sample.
set(hot_code
    "measure/" "storage/" "paths/(call_path|gpu_caller|position|pytorch)" "adapters/nvtx_ranges"
    "gpu/(consumers|join|launches|listeners|nodes|tracer|windows)" "gpu/cuda/(calls|records|subscriber)"
    "components/(wall_clock|cupti_activity/(component|settling|trails|untimed))" "formats/json_stream"
    "symbols/(code|loaded_file|memory|native_walk|python_code|python_walk)" "support/(aging_map|fast_clock)")
list(JOIN hot_code "|" hot_code)
set(cold_sources ${sources})
list(FILTER cold_sources EXCLUDE REGEX "^(${hot_code})")
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-Os>)

# Many of Intel's cores decode a jump anew each time if it crosses a boundary of 32 bytes.
include(CheckCCompilerFlag)
check_c_compiler_flag(-Wa,-mbranches-within-32B-boundaries TMR_CAN_ALIGN_JUMPS)
if(TMR_CAN_ALIGN_JUMPS)
  set_source_files_properties(measure/regions.c PROPERTIES COMPILE_OPTIONS "-Wa,-mbranches-within-32B-boundaries;-falign-functions=64;-fno-lto")
endif()

set(libraries m rt ${CMAKE_DL_LIBS} -pthread)

add_library(tmr SHARED ${sources})
add_library(tmr_objects OBJECT ${sources})
foreach(target tmr tmr_objects)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/include" .)
  target_link_libraries(${target} PRIVATE tmr_dependency_headers ${libraries})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                                             INTERPROCEDURAL_OPTIMIZATION OFF)
  # A timer is optimized even inside a project that names no build type.
  target_compile_options(${target} PRIVATE -fno-semantic-interposition -fno-plt $<$<CONFIG:>:-O2>)
  target_compile_definitions(${target} PRIVATE $<$<OR:$<CONFIG:Debug>,$<BOOL:${TMR_CHECK_INVARIANTS}>>:TMR_CHECK_INVARIANTS>)
  if(tmr_has_cuda)
    get_filename_component(cupti_folder "${TMR_CUPTI_LIBRARY}" DIRECTORY)
    target_compile_definitions(${target} PRIVATE TMR_HAS_CUDA TMR_CUPTI_FOLDER="${cupti_folder}")
    target_link_libraries(${target} PRIVATE tmr_cuda_headers)
  endif()
endforeach()

# This inlines the public calls that wall_clock makes.
include(CheckIPOSupported)
if(NOT DEFINED TMR_CAN_INLINE)
  check_ipo_supported(RESULT supported LANGUAGES C)
  set(TMR_CAN_INLINE ${supported} CACHE INTERNAL "")
endif()
if(TMR_CAN_INLINE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  set_target_properties(tmr PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
endif()
target_link_options(tmr PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libtmr.map"
                    LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
set_target_properties(tmr PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                     LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/libtmr.map")

# The static library is one object whose internal names are local, so none can clash with a program's.
add_custom_command(
  OUTPUT tmr.o
  COMMAND "${CMAKE_LINKER}" -r -o tmr.o $<TARGET_OBJECTS:tmr_objects>
  COMMAND "${CMAKE_OBJCOPY}" --localize-hidden tmr.o
  DEPENDS tmr_objects $<TARGET_OBJECTS:tmr_objects>
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(tmr_static STATIC "${CMAKE_CURRENT_BINARY_DIR}/tmr.o")
target_link_libraries(tmr_static INTERFACE ${libraries})
set_target_properties(tmr_static PROPERTIES OUTPUT_NAME tmr EXPORT_NAME static LINKER_LANGUAGE C)

foreach(target tmr tmr_static)
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                                 "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endforeach()
add_library(tmr::tmr ALIAS tmr)
add_library(tmr::static ALIAS tmr_static)

add_subdirectory(formats/html)
add_subdirectory(mpi)
add_subdirectory(cli)
