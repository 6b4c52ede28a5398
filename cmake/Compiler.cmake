# Language level, warnings and sanitizers for every target.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 CLSEIS_VERSION_TEXT="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -fno-math-errno -fopenmp-simd
                    $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation> # messages may be cut to their buffer
                    $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)     # sanitizers keep `omp simd` loops scalar
if(CLSEIS_WERROR)
  add_compile_options(-Werror)
endif()
if(CLSEIS_SANITIZE)
  add_compile_options(-fsanitize=${CLSEIS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${CLSEIS_SANITIZE})
endif()
if(CLSEIS_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()
