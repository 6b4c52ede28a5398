/* What the baselines share. They are run by compare.py on files that it made, and simply exit on failure. */
#pragma once

#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Zeroed, and on huge pages like the product's own buffers. It lasts until exit. */
static inline void *allocate(size_t count, size_t size)
{
    void *memory = mmap(NULL, count * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        err(EXIT_FAILURE, "%zu x %zu bytes", count, size);
    madvise(memory, count * size, MADV_HUGEPAGE);
    return memory;
}

static inline size_t count_from(const char *text)
{
    return strtoul(text, NULL, 10);
}

typedef struct stations {
    float source_x, source_y, receiver_x, receiver_y;
} stations;

typedef struct survey {
    size_t count, sample_count;
    float dt_s;
    stations *places;
    float *samples; /* [count][sample_count] */
} survey;

/* The words of an SU header that are used here. */
typedef struct su_header {
    char before_coordinates[70];
    int16_t scalar;
    int32_t coordinates[4];
    char before_sampling[26];
    uint16_t sample_count, dt_us;
    char rest[122];
} su_header;

/* Every `stride`-th trace of an SU file in native byte order. */
static inline survey read_survey(const char *path, size_t stride)
{
    su_header header;
    FILE *file = fopen(path, "rb");
    if (!file || fread(&header, sizeof header, 1, file) != 1 || fseeko(file, 0, SEEK_END) != 0)
        err(EXIT_FAILURE, "%s", path);
    const size_t samples = header.sample_count, trace_bytes = sizeof header + samples * sizeof(float);
    survey data = { .count = ((size_t)ftello(file) / trace_bytes + stride - 1) / stride,
                    .sample_count = samples,
                    .dt_s = 1e-6F * (float)header.dt_us };
    data.places = allocate(data.count, sizeof *data.places);
    data.samples = allocate(data.count * samples, sizeof(float));
    for (size_t i = 0; i < data.count; i++) {
        if (fseeko(file, (off_t)(i * stride * trace_bytes), SEEK_SET) != 0 ||
            fread(&header, sizeof header, 1, file) != 1 ||
            fread(data.samples + i * samples, sizeof(float), samples, file) != samples)
            errx(EXIT_FAILURE, "%s is cut short", path);
        const float scale = header.scalar < 0 ? -1 / (float)header.scalar : header.scalar ? (float)header.scalar : 1;
        const int32_t *at = header.coordinates;
        data.places[i] =
            (stations){ scale * (float)at[0], scale * (float)at[1], scale * (float)at[2], scale * (float)at[3] };
    }
    fclose(file);
    return data;
}

static inline void write_floats(const char *path, const float *values, size_t count)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(values, sizeof *values, count, file) != count || fclose(file) != 0)
        err(EXIT_FAILURE, "%s", path);
}
