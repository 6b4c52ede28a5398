/* What the files that implement a source share. */
#pragma once

#include "io/geometry.h"
#include "io/source.h"
#include "io/trace_file.h"

#include <pthread.h>

struct clseis_source {
    clseis_reading reading;
    clseis_word_map map;
    clseis_geometry *geometry;
    clseis_monitor *monitor;
    clseis_layout layout;
    size_t next; /* the trace that clseis_source_next reads */
    json_t *identity;

    size_t file_count; /* 0 for traces in memory */
    clseis_trace_file *files;
    size_t *first_traces; /* [file_count]: each file's first trace in the survey */
    clseis_traces arrays;

    pthread_mutex_t lock;   /* guards what follows */
    unsigned char *skipped; /* a bit for each trace, so that one that is read twice counts once */
    size_t skipped_bytes, skipped_count, first_skipped;
};
