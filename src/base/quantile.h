#pragma once

#include <stddef.h>

/* Sorts at least one value, none of them NAN, and returns the one that lies `fraction` of the way up. */
double clseis_quantile(double *values, size_t count, double fraction);
