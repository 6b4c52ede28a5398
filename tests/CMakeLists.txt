# Each AREA/test_NAME.c is one Check program and one CTest test, AREA.NAME.
# The other C files of an area are shared by its programs; support/ is shared by all.
pkg_check_modules(check REQUIRED IMPORTED_TARGET check)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC clseis_internal PkgConfig::check)
# Check's assertion macros pass an empty variadic argument.
target_compile_options(test_support PUBLIC $<$<C_COMPILER_ID:Clang>:-Wno-gnu-zero-variadic-macro-arguments>)

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(program IN LISTS programs)
  string(REGEX REPLACE "/test_(.*)\\.c$" ".\\1" name ${program})
  get_filename_component(area ${program} DIRECTORY)
  if(NOT TARGET ${area}_support)
    file(GLOB shared CONFIGURE_DEPENDS ${area}/*.c)
    list(FILTER shared EXCLUDE REGEX "/test_[^/]*$")
    if(shared)
      add_library(${area}_support STATIC ${shared})
      target_link_libraries(${area}_support PUBLIC test_support)
    else()
      add_library(${area}_support ALIAS test_support)
    endif()
  endif()
  add_executable(${name} ${program})
  target_link_libraries(${name} PRIVATE ${area}_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
