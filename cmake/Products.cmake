# What the layers are linked into.
get_property(layers GLOBAL PROPERTY CLSEIS_LAYERS)

# Every layer with its internal headers, for tests and benchmarks.
add_library(clseis_internal STATIC)
target_link_libraries(clseis_internal PUBLIC ${layers})
