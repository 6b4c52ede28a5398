/* Any bytes are refused with a message, or read as finite traces that come back unchanged from a copy.
 * Any trace file is a seed. The last byte also chooses the reading options. */
#include "io/sink.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
    if (!holds)
        abort();
}

static clseis_reading choose_reading(uint8_t choice)
{
    clseis_reading reading = CLSEIS_READING_DEFAULTS;
    reading.whole_traces = choice & 1;
    reading.skip_bad_traces = choice & 2;
    reading.dt_s = choice & 4 ? 0.004 : NAN;
    reading.header_words =
        choice & 8 ? "sx=181:f4,gy=233:f8,cdp=1:u8,delrt=5:ibm,scalco=9:f4,dt=21:f4,trid=240:i1" : NULL;
    reading.cdp_spacing = choice & 16 ? 12.5 : NAN;
    reading.file_type = choice & 32 ? choice >> 7 : -1;
    return reading;
}

enum { PIPE_BYTES = 1 << 16 }; /* what a pipe holds without a reader */

/* Returns a descriptor from which to read the data. */
static int store(const uint8_t *data, size_t size, bool piped)
{
    int ends[2];
    if (piped)
        require(pipe(ends) == 0);
    else
        ends[1] = dup(ends[0] = memfd_create("traces", 0));
    require(write(ends[1], data, size) == (ssize_t)size);
    close(ends[1]);
    return ends[0];
}

/* Copies the traces, and sums up their samples. */
static clseis_status copy(clseis_source *source, clseis_sink *sink, double *sum, clseis_error *error)
{
    const size_t sample_count = clseis_source_layout(source)->sample_count;
    float *samples = malloc(sample_count * sizeof *samples);
    clseis_status status = CLSEIS_OK;
    for (size_t count = 1; status == CLSEIS_OK && count > 0;) {
        clseis_header header;
        status = clseis_source_next(source, 1, &header, samples, &count, error);
        for (size_t i = 0; status == CLSEIS_OK && i < count * sample_count; i++)
            *sum += samples[i];
        if (status == CLSEIS_OK)
            status = clseis_sink_write(sink, count, &header, samples, error);
    }
    free(samples);
    require(isfinite(*sum));
    return status == CLSEIS_OK ? clseis_sink_finish(sink, error) : status;
}

static void check_copy(const char *path, size_t trace_count, double sum)
{
    clseis_monitor monitor = { 0 };
    clseis_source *source = NULL;
    double copied_sum = 0;
    require(clseis_source_open_path(path, CLSEIS_RANDOM, &monitor, &source, NULL) == CLSEIS_OK);
    require(copy(source, NULL, &copied_sum, NULL) == CLSEIS_OK);
    require(clseis_source_trace_count(source) == trace_count && copied_sum == sum);
    clseis_source_destroy(&source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t choice = size > 0 ? data[size - 1] : 0;
    const int input = store(data, size, (choice & 64) && size <= PIPE_BYTES);
    char input_path[64], output_path[64];
    snprintf(input_path, sizeof input_path, "/proc/self/fd/%d", input);
    snprintf(output_path, sizeof output_path, P_tmpdir "/clseis-fuzz-%d.sgy", getpid());

    const clseis_reading reading = choose_reading(choice);
    clseis_monitor monitor = { 0 };
    clseis_error error = { 0 };
    clseis_source *source = NULL;
    clseis_staged *file = NULL;
    clseis_sink *sink = NULL;
    double sum = 0;
    const bool copied =
        clseis_source_open(&(const char *){ input_path }, 1, &reading, CLSEIS_STREAMED, &monitor, &source, &error) ==
            CLSEIS_OK &&
        clseis_source_require_traces(source, &error) == CLSEIS_OK &&
        clseis_staged_create(output_path, &file, &error) == CLSEIS_OK &&
        clseis_sink_create(file, &(clseis_sink_setup){ .layout = *clseis_source_layout(source), .copy_of = source },
                           "fuzzed", &sink, &error) == CLSEIS_OK &&
        copy(source, sink, &sum, &error) == CLSEIS_OK && clseis_staged_finish(file, &error) == CLSEIS_OK &&
        clseis_staged_commit(file, &error) == CLSEIS_OK;
    if (copied)
        check_copy(output_path, clseis_source_trace_count(source), sum);
    else
        require(error.status == CLSEIS_BAD_INPUT && strlen(error.message) > 0);

    clseis_sink_destroy(&sink);
    clseis_staged_destroy(&file);
    clseis_source_destroy(&source);
    unlink(output_path);
    close(input);
    return 0;
}
