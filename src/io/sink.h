/* Traces to a SEG-Y or SU file, standard output or memory. Sinks come from clseis_task_open_output. */
#pragma once

#include "base/error.h"
#include "io/source.h"
#include "io/staged.h"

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

/* Writes to `file`, which stays the caller's: SU if its path is "-" or ends in ".su", otherwise SEG-Y. With a
 * null `file`, keeps the traces in memory. `history` is text for the SEG-Y text header, such as the version
 * and the command line; long lines are wrapped. It may be null. */
clseis_status clseis_sink_create(clseis_staged *file, const clseis_sink_setup *setup, const char *history,
                                 clseis_sink **sink, clseis_error *error);
void clseis_sink_destroy(clseis_sink **sink);

/* Appends traces; `samples` is [count][sample_count]. A null sink takes them and keeps nothing. */
clseis_status clseis_sink_write(clseis_sink *sink, size_t count, const clseis_header *headers, const float *samples,
                                clseis_error *error);

/* Writes out what is still buffered. Call it before clseis_staged_finish. Accepts a null sink. */
clseis_status clseis_sink_finish(clseis_sink *sink, clseis_error *error);

/* The traces of a sink in memory. The sink owns the arrays. */
clseis_traces clseis_sink_traces(const clseis_sink *sink);
