/* Positions for traces whose headers have none. */
#pragma once

#include "base/error.h"
#include "io/trace.h"

/* A table of positions by shot and channel number. */
typedef struct clseis_geometry clseis_geometry;

clseis_status clseis_geometry_read(const char *path, clseis_geometry **geometry, clseis_error *error);
void clseis_geometry_destroy(clseis_geometry **geometry);

/* A refusal names the shot and channel; the caller adds the trace. */
clseis_status clseis_geometry_place(const clseis_geometry *geometry, clseis_header *header, clseis_error *error);

/* Lays a trace out along the x axis by its CDP number and offset, with CDP 1 at zero. */
void clseis_geometry_place_by_cdp(double cdp_spacing, clseis_header *header);
