/* Hashes of content, which tell one input from another in reports and checkpoints. */
#pragma once

#include "base/error.h"

typedef struct clseis_digest {
    char text[24]; /* "xxh3:" and 16 hexadecimal digits */
} clseis_digest;

/* Of a whole regular file. */
clseis_status clseis_digest_path(const char *path, clseis_digest *digest, clseis_error *error);
