#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void clseis_error_set(clseis_error *error, clseis_status status, const char *format, ...)
{
    if (!error)
        return;
    /* Formatted aside, so that a new message may quote the old one. */
    clseis_error formatted = { .status = status };
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted.message, sizeof formatted.message, format, arguments);
    va_end(arguments);
    *error = formatted;
}
