# clseis_layer(NAME DIRECTORY USES ... [PRIVATE ...]) makes a directory's C files one layer of the library.
#
# Headers are included as "NAME/file.h". That name resolves through a link in the build tree which only the
# layer's users have on their path, so an include against the grain fails to compile.
function(clseis_layer name directory)
  cmake_parse_arguments(PARSE_ARGV 2 layer "" "" "USES;PRIVATE")
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${directory} ${root}/${name} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.c)
  add_library(${name} OBJECT ${sources})
  target_include_directories(${name} PUBLIC ${root} ${PROJECT_SOURCE_DIR}/src/include)
  target_link_libraries(${name} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATE})
  set_property(GLOBAL APPEND PROPERTY CLSEIS_LAYERS ${name})
endfunction()
