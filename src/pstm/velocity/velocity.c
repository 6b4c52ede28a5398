#include "pstm/velocity.h"

const char *const clseis_rays_names[] = { "curved", "straight", NULL };
const char *const clseis_velocity_type_names[] = { "rms", "interval", NULL };
const char *const clseis_velocity_unit_names[] = { "survey", "m/s", "ft/s", "km/s", NULL };
