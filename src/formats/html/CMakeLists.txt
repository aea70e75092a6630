# The scripts share one scope, and each uses only those before it.
set(scripts dom quantity model values shares view tooltip summary findings comparison flame_layout
            flame_paint flame columns table hot_spots ranks histogram details tree_columns tree kernels
            sources roofline sweeps main)
list(TRANSFORM scripts REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/script/\\0.js")

add_custom_command(
  OUTPUT before_profile.inc after_profile.inc
  COMMAND "${CMAKE_COMMAND}" "-Dscripts=${scripts}" -P "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake"
  DEPENDS embed.cmake page.html report.css ${scripts}
  VERBATIM)

add_library(tmr_html OBJECT html.c short_names.c sources.c before_profile.inc after_profile.inc)
target_include_directories(tmr_html PRIVATE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src"
                                            "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(tmr_html PRIVATE tmr_dependency_headers)
