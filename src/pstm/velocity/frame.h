/* Puts a file's locations and the grid's bins in one plane, by the names that they share. */
#pragma once

#include "pstm/velocity/blend.h"

typedef enum clseis_locator {
    CLSEIS_BY_COORDINATES,
    CLSEIS_BY_LINES,
    CLSEIS_BY_CDP,
    CLSEIS_BY_NOTHING
} clseis_locator;

typedef struct clseis_frame {
    clseis_locator key;
    clseis_point origin, axes[2]; /* a point is axes . (key - origin) */
    double cdps_per_line;         /* 3-D: a CDP number stands for a line, and a bin along it; otherwise 0 */
} clseis_frame;

/* Chooses among the names, and notes or refuses the result. CLSEIS_BY_NOTHING: no name tells the locations
 * apart. */
clseis_status clseis_frame_choose(const clseis_locations *locations, const clseis_places *places,
                                  clseis_monitor *monitor, clseis_frame *frame, clseis_error *error);

clseis_point clseis_frame_point(const clseis_frame *frame, const clseis_place *place);
