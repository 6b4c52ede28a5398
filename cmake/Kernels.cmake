# Embeds cl/ in the host layer, so that the library needs no files at run time.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cl/*.cl)
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/kernel_sources.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/cl -DOUTPUT=${PROJECT_BINARY_DIR}/kernel_sources.c
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  DEPENDS ${kernels} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  COMMENT "Embedding the OpenCL kernels")
target_sources(host PRIVATE ${PROJECT_BINARY_DIR}/kernel_sources.c)
