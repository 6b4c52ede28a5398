# Each fuzz_NAME.c defines LLVMFuzzerTestOneInput, and becomes the libFuzzer program fuzz.NAME.
file(GLOB fuzzers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fuzz_*.c)
foreach(fuzzer IN LISTS fuzzers)
  string(REGEX REPLACE "^fuzz_(.*)\\.c$" "fuzz.\\1" name ${fuzzer})
  add_executable(${name} ${fuzzer})
  target_link_libraries(${name} PRIVATE clseis_internal)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
