/* Traces as the public interface holds them: one array per header word. */
#pragma once

#include "base/error.h"
#include "io/trace.h"

/* Checks a caller's traces, and copies the struct, which may come from an older header. */
clseis_status clseis_arrays_accept(const clseis_traces *given, clseis_traces *traces, clseis_error *error);

/* A refusal names the array; the caller adds the trace. */
clseis_status clseis_arrays_header(const clseis_traces *traces, size_t index, clseis_header *header,
                                   clseis_error *error);

/* Grows arrays that the library owns. *capacity counts traces, and starts at 0. */
clseis_status clseis_arrays_append(clseis_traces *traces, size_t *capacity, size_t count, const clseis_header *headers,
                                   const float *samples, clseis_error *error);
void clseis_arrays_free(clseis_traces *traces);
