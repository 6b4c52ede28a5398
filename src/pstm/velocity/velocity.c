#include "pstm/velocity.h"

const char *const clseis_rays_names[] = { "curved", "straight", NULL };
const char *const clseis_velocity_type_names[] = { "rms", "interval", "layers", NULL };
