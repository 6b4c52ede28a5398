/* The velocity field: from a number, picks or a volume to the knots that the engine wants. */
#pragma once

#include "base/options.h"
#include "pstm/engine.h"

typedef struct clseis_velocity clseis_velocity;

/* A place on the ground, under every name that a velocity file may use for it. */
typedef struct clseis_place {
    double x, y; /* map coordinates */
    double cdp, inline_number, crossline_number;
} clseis_place;

/* The image grid, which ties those names together. */
typedef struct clseis_places {
    size_t size[2];            /* bins along the first and second axes; size[1] is 1 for a 2-D line */
    const clseis_place *items; /* [size[1]][size[0]] */
    clseis_length_unit unit;
} clseis_places;

typedef enum clseis_rays { CLSEIS_CURVED, CLSEIS_STRAIGHT } clseis_rays;

typedef struct clseis_velocity_options {
    const char *velocity; /* a file or a number */
    const char *eta;      /* likewise, or null */
    double scale;
    clseis_rays rays;
} clseis_velocity_options;

/* The rows for those options, for a command whose struct holds them as `member`. */
#define CLSEIS_VELOCITY_OPTION_ROWS(owner, member)                                                 \
    {                                                                                              \
        .name = "velocity", .type = CLSEIS_INPUT_FILE, .offset = offsetof(owner, member.velocity), \
        .argument = "FILE_OR_NUMBER", .required = true, .section = "Velocity",                     \
        .help = "RMS velocity: a number, a file of picks, or a SEG-Y or SU volume"                 \
    }

/* Notes how the files were understood. `places` is borrowed for the field's life. */
clseis_status clseis_velocity_create(const clseis_velocity_options *options, const clseis_places *places,
                                     clseis_monitor *monitor, clseis_velocity **velocity,
                                     clseis_error *error);
void clseis_velocity_destroy(clseis_velocity **velocity);

typedef struct clseis_velocity_facts {
    double min, max; /* RMS, scaled */
    bool uniform;    /* the same under every place */
} clseis_velocity_facts;

clseis_velocity_facts clseis_velocity_about(const clseis_velocity *velocity);

/* Fills all but the aperture of the knots under places->items[place], at start_s + k step_s. */
void clseis_velocity_knots(const clseis_velocity *velocity, size_t place, double start_s, double step_s,
                           size_t count, clseis_knot *knots);
