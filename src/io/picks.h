/* Files of velocity or eta picks: Seismic Unix parameters, HANDVEL cards, ProMAX listings and tables. */
#pragma once

#include "base/monitor.h"

typedef enum clseis_time_unit { CLSEIS_TIMES_AUTO, CLSEIS_SECONDS, CLSEIS_MILLISECONDS } clseis_time_unit;

extern const char *const clseis_time_unit_names[];

typedef enum clseis_velocity_unit {
    CLSEIS_SURVEY_UNIT_PER_S,
    CLSEIS_METRES_PER_S,
    CLSEIS_FEET_PER_S,
    CLSEIS_KILOMETRES_PER_S,
} clseis_velocity_unit;

extern const char *const clseis_velocity_unit_names[];

/* A place on the ground, under every name that a velocity file may use for it. */
typedef struct clseis_place {
    double x, y; /* map coordinates */
    double cdp, inline_number, crossline_number;
} clseis_place;

typedef struct clseis_pick {
    clseis_place place; /* 0 under the names that the file does not use */
    double time_s, value;
    size_t line;
} clseis_pick;

typedef struct clseis_picks_request {
    const char *path;
    bool is_eta;         /* the quantity wanted; otherwise velocity */
    bool wants_interval; /* where a table has both kinds of velocity */
    const char *columns; /* "cdp,time,velocity", or null */
    clseis_time_unit times;
} clseis_picks_request;

typedef struct clseis_picks {
    size_t count;
    clseis_pick *items; /* the caller frees them. Those of one place are together, at rising times. */
    clseis_velocity_unit unit;
    bool are_interval;
    bool columns_are_guessed;
    bool pair_is_unnamed; /* two numbers give the place: they stand both as x, y and as inline, crossline */
} clseis_picks;

/* Parses, and alters, what clseis_text_read gave, and notes how it was understood. The values are not judged. */
clseis_status clseis_picks_parse(const clseis_picks_request *request, char *text, clseis_monitor *monitor,
                                 clseis_picks *picks, clseis_error *error);

/* The end of the run of picks that share the place of picks->items[first]. */
size_t clseis_picks_function_end(const clseis_picks *picks, size_t first);

/* "velocity" or "eta", as the options spell it. */
static inline const char *clseis_picks_quantity(const clseis_picks_request *request)
{
    return request->is_eta ? "eta" : "velocity";
}
