/* Per-device settings that `clseis tune` stores and later runs find. None changes an answer beyond rounding.
 */
#pragma once

#include "host/device.h"

/* The device's setting `name`, such as "pstm.batch", or `untuned`. A value outside [min, max] is ignored. */
size_t clseis_tuning_get(const clseis_device *device, const char *name, size_t untuned, size_t min,
                         size_t max);
