/* Traces from SEG-Y or SU files, a pipe or the caller's memory, as one survey. */
#pragma once

#include "base/monitor.h"
#include "io/reading.h"
#include "io/word.h"

typedef struct clseis_source clseis_source;

typedef enum clseis_access {
    /* Read once, in order, in constant memory. The interval and a pipe's trace count may be unknown. */
    CLSEIS_STREAMED,
    /* Read in any order, by any number of threads at once. A pipe is first saved to a temporary file.
     * Input without traces, without an interval or with coordinates in degrees is refused. */
    CLSEIS_RANDOM,
} clseis_access;

/* Opens files, or "-", as one survey. The source keeps the monitor, and warns through it only while it opens
 * and in clseis_source_conclude. */
clseis_status clseis_source_open(const char *const *paths, size_t path_count, const clseis_reading *reading,
                                 clseis_access access, clseis_monitor *monitor, clseis_source **source,
                                 clseis_error *error);

/* The same for the caller's arrays, which are borrowed until the source is destroyed. */
clseis_status clseis_source_open_memory(const clseis_traces *traces, const clseis_reading *reading,
                                        clseis_monitor *monitor, clseis_source **source, clseis_error *error);

/* Opens a file, or "-", on its own with default reading options: a velocity volume, a panel of a plot.
 * Its coordinates may be degrees.
 * A job's main input comes from clseis_task_open_input instead. */
clseis_status clseis_source_open_path(const char *path, clseis_access access, clseis_monitor *monitor,
                                      clseis_source **source, clseis_error *error);
void clseis_source_destroy(clseis_source **source);

const clseis_layout *clseis_source_layout(const clseis_source *source);

/* Counts dead traces too. SIZE_MAX for a streamed pipe. */
size_t clseis_source_trace_count(const clseis_source *source);

/* CLSEIS_RANDOM: reads exactly traces [first, first + count). `samples` is [count][sample_count], or null for
 * the headers alone. A live trace's samples are finite: others are refused here, by name. */
clseis_status clseis_source_read(clseis_source *source, size_t first, size_t count, clseis_header *headers,
                                 float *samples, clseis_error *error);

/* Either access: reads the next traces, up to `capacity`. *count is 0 at the end. */
clseis_status clseis_source_next(clseis_source *source, size_t capacity, clseis_header *headers, float *samples,
                                 size_t *count, clseis_error *error);

/* Warns of what reading has passed over, such as skipped traces. Call it once, when the job has read all. */
void clseis_source_conclude(clseis_source *source);

/* A new JSON array with an object {"path", "bytes", "hash"} for each input. The first call reads all the
 * input once more. A streamed pipe has a null hash. */
clseis_status clseis_source_identify(clseis_source *source, json_t **inputs, clseis_error *error);

typedef struct clseis_trace_name {
    char text[512];
} clseis_trace_name;

/* For messages: "shots.sgy, trace 17", counted from 1 within its own file. */
clseis_trace_name clseis_source_trace_name(const clseis_source *source, size_t index);

/* For messages: the first file's name, "standard input" or "the traces in memory". */
const char *clseis_source_name(const clseis_source *source);

/* Refuses a streamed source as CLSEIS_RANDOM would: one without traces, or without an interval. */
clseis_status clseis_source_require_traces(const clseis_source *source, clseis_error *error);

/* From now on, acts as --skip-bad-traces says. */
void clseis_source_skip_bad_traces(clseis_source *source);

/* The input files in order; null past the last, and for traces in memory. */
const struct clseis_trace_file *clseis_source_file(const clseis_source *source, size_t index);
