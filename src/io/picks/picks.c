#include "io/picks.h"

const char *const clseis_time_unit_names[] = { "auto", "s", "ms", NULL };
