#include "io/arrays.h"

#include "base/sizes.h"
#include "io/header.h"

#include <stdlib.h>
#include <string.h>

/* Both structs call a word by the same name. */
#define COLUMN(name)                                                                                           \
    {                                                                                                          \
#name, offsetof(clseis_traces, name), offsetof(clseis_header, name), sizeof((clseis_header){ 0 }.name) \
    }

static const struct column {
    const char *name;
    size_t array_offset, field_offset, bytes;
} columns[] = {
    COLUMN(source_x),
    COLUMN(source_y),
    COLUMN(source_elevation),
    COLUMN(receiver_x),
    COLUMN(receiver_y),
    COLUMN(receiver_elevation),
    COLUMN(cdp_x),
    COLUMN(cdp_y),
    COLUMN(offset),
    COLUMN(shot),
    COLUMN(channel),
    COLUMN(cdp),
    COLUMN(inline_number),
    COLUMN(crossline_number),
};

static char *array_of(const clseis_traces *traces, const struct column *column)
{
    char *array;
    memcpy(&array, (const char *)traces + column->array_offset, sizeof array);
    return array;
}

clseis_status clseis_arrays_accept(const clseis_traces *given, clseis_traces *traces, clseis_error *error)
{
    *traces = (clseis_traces){ 0 };
    memcpy(traces, given, clseis_min(given->size, sizeof *traces));
    if (!traces->samples || traces->count == 0)
        return clseis_fail(error, CLSEIS_BAD_INPUT, "there are no traces in memory; set size, count and samples");
    if (traces->sample_count == 0 || traces->sample_count > CLSEIS_MAX_SAMPLES)
        return clseis_fail(error, CLSEIS_BAD_INPUT, "the traces in memory have %zu samples; the limits are 1 and %d",
                           traces->sample_count, CLSEIS_MAX_SAMPLES);
    if (!(traces->dt_s >= 0 && traces->dt_s < 1) || !isfinite(traces->start_s))
        return clseis_fail(error, CLSEIS_BAD_INPUT,
                           "the traces in memory have an interval of %g and start at %g; give both in seconds",
                           traces->dt_s, traces->start_s);
    return CLSEIS_OK;
}

clseis_status clseis_arrays_header(const clseis_traces *traces, size_t index, clseis_header *header,
                                   clseis_error *error)
{
    *header = (clseis_header){ .live = true, .corrected = true, .start_s = traces->start_s };
    for (const struct column *column = columns; column < columns + CLSEIS_COUNT_OF(columns); column++) {
        const char *array = array_of(traces, column);
        if (!array)
            continue;
        void *field = (char *)header + column->field_offset;
        memcpy(field, array + index * column->bytes, column->bytes);
        if (column->bytes == sizeof(double) && !isfinite(*(double *)field))
            return clseis_fail(error, CLSEIS_BAD_INPUT, "%s is %g", column->name, *(double *)field);
    }
    /* For clseis_word_value. A value that fits no word matters only to a file, whose sink refuses it. */
    clseis_header_encode(header, 0, header->bytes, NULL);
    return CLSEIS_OK;
}

static bool grow(clseis_traces *traces, size_t capacity)
{
    float *samples = reallocarray((void *)traces->samples, capacity, traces->sample_count * sizeof *samples);
    if (!samples)
        return false;
    traces->samples = samples;
    for (const struct column *column = columns; column < columns + CLSEIS_COUNT_OF(columns); column++) {
        char *array = reallocarray(array_of(traces, column), capacity, column->bytes);
        if (!array)
            return false;
        memcpy((char *)traces + column->array_offset, &array, sizeof array);
    }
    return true;
}

clseis_status clseis_arrays_append(clseis_traces *traces, size_t *capacity, size_t count, const clseis_header *headers,
                                   const float *samples, clseis_error *error)
{
    if (traces->count + count > *capacity) {
        const size_t wanted = clseis_max(traces->count + count, 2 * *capacity);
        if (!grow(traces, wanted))
            return clseis_fail_memory(error, "the result; write it to a file instead");
        *capacity = wanted;
    }
    for (size_t i = 0; i < count; i++, traces->count++) {
        if (headers[i].live && isnan(traces->start_s))
            traces->start_s = headers[i].start_s;
        if (headers[i].live && headers[i].start_s != traces->start_s)
            return clseis_fail(error, CLSEIS_BAD_INPUT,
                               "trace %zu starts at %g s and earlier ones at %g s, but traces in memory share one "
                               "time axis; write a file instead",
                               traces->count + 1, headers[i].start_s, traces->start_s);
        memcpy((float *)traces->samples + traces->count * traces->sample_count, samples + i * traces->sample_count,
               traces->sample_count * sizeof *samples);
        for (const struct column *column = columns; column < columns + CLSEIS_COUNT_OF(columns); column++)
            memcpy(array_of(traces, column) + traces->count * column->bytes,
                   (const char *)&headers[i] + column->field_offset, column->bytes);
    }
    return CLSEIS_OK;
}

void clseis_arrays_free(clseis_traces *traces)
{
    free((void *)traces->samples);
    for (size_t i = 0; i < CLSEIS_COUNT_OF(columns); i++)
        free(array_of(traces, &columns[i]));
}
