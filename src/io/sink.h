/* Traces to a SEG-Y or SU file, standard output or memory. Sinks come from clseis_task_open_output. */
#pragma once

#include "base/error.h"
#include "io/source.h"

typedef struct clseis_sink clseis_sink;

typedef struct clseis_sink_setup {
    clseis_layout layout;
    /* Not null: the traces are this source's, and keep each header's `bytes` and the file's own header.
     * Null: they are new, and their headers are made from the named fields. */
    const clseis_source *copy_of;
    /* New traces: no coordinate is larger in magnitude. It settles one coordinate scalar for the file. */
    double largest_coordinate;
    const char *description; /* lines for the text header, such as the grid; may be null */
} clseis_sink_setup;

/* Appends traces; `samples` is [count][sample_count]. A null sink takes them and keeps nothing. */
clseis_status clseis_sink_write(clseis_sink *sink, size_t count, const clseis_header *headers,
                                const float *samples, clseis_error *error);
