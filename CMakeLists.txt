cmake_minimum_required(VERSION 3.22)
project(clseis VERSION 0.1.0 DESCRIPTION "Seismic demultiple and imaging on any OpenCL device" LANGUAGES C)

option(CLSEIS_TESTS "Build the tests" ON)
option(CLSEIS_WERROR "Treat compiler warnings as errors" OFF)
set(CLSEIS_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

# Each layer sees the headers of the layers that it names, and no others.
clseis_layer(base    src/base    USES PkgConfig::jansson PkgConfig::xxhash Threads::Threads m)
clseis_layer(host    host        USES base PRIVATE OpenCL::OpenCL PkgConfig::clblast PkgConfig::clfft)
clseis_layer(io      src/io      USES base)
clseis_layer(figure  src/figure  USES base PRIVATE PkgConfig::cairo)
clseis_layer(task    src/task    USES base host io)
clseis_layer(epsi    src/epsi    USES task figure)
clseis_layer(pstm    src/pstm    USES task figure)
clseis_layer(plot    src/plot    USES task figure)
clseis_layer(synth   src/synth   USES task)
clseis_layer(inspect src/inspect USES task)
clseis_layer(measure src/measure USES task)
clseis_layer(demo    src/demo    USES task)
clseis_layer(job     src/job     USES task)

include(cmake/Kernels.cmake)
include(cmake/Commands.cmake)
include(cmake/Products.cmake)

if(CLSEIS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
