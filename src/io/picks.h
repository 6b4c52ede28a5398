/* Files of velocity or eta picks: Seismic Unix parameters, HANDVEL cards, ProMAX listings and tables. */
#pragma once

#include "base/monitor.h"

typedef enum clseis_time_unit { CLSEIS_TIMES_AUTO, CLSEIS_SECONDS, CLSEIS_MILLISECONDS } clseis_time_unit;

extern const char *const clseis_time_unit_names[];
