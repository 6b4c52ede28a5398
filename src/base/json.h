/* JSON as reports and listings hold it. */
#pragma once

#include "base/monitor.h"

/* Fifteen digits give back any number as a person typed it, without binary noise. */
#define CLSEIS_JSON_STYLE (JSON_INDENT(2) | JSON_REAL_PRECISION(15))

/* A new JSON string from a user's text. A file name need not be UTF-8; if it is not, only its ASCII is kept. */
json_t *clseis_json_text(const char *text);

/* A command's answer for --json. */
clseis_status clseis_list_json(clseis_monitor *monitor, const json_t *answer, clseis_error *error);
