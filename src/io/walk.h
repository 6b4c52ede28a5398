/* One pass over the live traces of a source with random access, in constant memory. */
#pragma once

#include "io/source.h"

typedef void clseis_visitor(void *user, size_t index, const clseis_header *header);

/* Visits the header of each live trace, in order. The monitor hears of the progress, and may cancel. */
clseis_status clseis_source_walk(clseis_source *source, clseis_monitor *monitor, clseis_visitor *visit, void *user,
                                 clseis_error *error);
