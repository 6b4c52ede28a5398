#include "io/sink.h"

#include "base/sizes.h"
#include "io/arrays.h"
#include "io/trace_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* Writes of this size, at multiples of it, fill whole pages of the file from the processor's cache. */
enum { BLOCK_BYTES = 1 << 18 };

struct clseis_sink {
    clseis_staged *file; /* null for traces in memory */
    clseis_layout layout;
    bool is_su, copies;
    int coordinate_scalar; /* of new traces */
    size_t trace_count;
    unsigned char *block; /* BLOCK_BYTES, and room for the trace that overruns them */
    size_t block_used;

    clseis_traces arrays;
    size_t array_capacity;
};

static const char byte_positions[] = "Trace header bytes: CDP 21-24, offset 37-40, coordinate scalar 71-72,\n"
                                     "source x y 73-80, receiver x y 81-88, start time (ms) 109-110,\n"
                                     "CDP x 181-184, CDP y 185-188, inline 189-192, crossline 193-196";

static bool names_su(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return !strcmp(path, "-") || (suffix && !strcasecmp(suffix, ".su"));
}

static int64_t interval_us(const clseis_sink *sink)
{
    return llround(sink->layout.dt_s * 1e6);
}

static clseis_status check_time_axis(const clseis_sink *sink, clseis_error *error)
{
    const char *path = clseis_staged_path(sink->file);
    if (sink->layout.sample_count > UINT16_MAX)
        return clseis_fail(error, CLSEIS_BAD_INPUT,
                           "%s: %zu samples per trace do not fit its headers, which hold up to %d; shorten "
                           "or resample the traces",
                           path, sink->layout.sample_count, UINT16_MAX);
    const double exact_us = sink->layout.dt_s * 1e6;
    if (!(exact_us >= 0.5 && exact_us < UINT16_MAX + 0.5) || fabs(round(exact_us) / exact_us - 1) > 1e-6)
        return clseis_fail(error, CLSEIS_BAD_INPUT,
                           "%s: a sample interval of %.9g s does not fit its headers, which hold whole "
                           "microseconds up to %d",
                           path, sink->layout.dt_s, UINT16_MAX);
    return CLSEIS_OK;
}

static clseis_status write_file_header(clseis_sink *sink, const clseis_sink_setup *setup, const char *history,
                                       clseis_error *error)
{
    unsigned char *bytes = sink->block;
    memset(bytes, 0, CLSEIS_FILE_HEADER_BYTES);
    const clseis_trace_file *original = setup->copy_of ? clseis_source_file(setup->copy_of, 0) : NULL;
    clseis_cards cards;
    if (original && original->framing.type == CLSEIS_SEGY) {
        cards = original->cards;
        memcpy(bytes + CLSEIS_TEXT_BYTES, original->binary_header, sizeof original->binary_header);
        clseis_cards_make_room(&cards);
    } else {
        clseis_cards_reset(&cards);
        clseis_cards_append(&cards, byte_positions);
    }
    clseis_cards_append(&cards, setup->description);
    clseis_cards_append(&cards, history);

    clseis_bits_store(bytes + CLSEIS_SEGY_INTERVAL, 2, (uint64_t)interval_us(sink));
    clseis_bits_store(bytes + CLSEIS_SEGY_SAMPLES, 2, sink->layout.sample_count);
    clseis_bits_store(bytes + CLSEIS_SEGY_FORMAT, 2, (uint64_t)clseis_numbers[CLSEIS_IEEE].segy_code);
    clseis_bits_store(bytes + CLSEIS_SEGY_UNIT, 2, sink->layout.unit); /* the enum follows SEG-Y's codes */
    clseis_bits_store(bytes + CLSEIS_SEGY_REVISION, 2, 0x0100);
    clseis_bits_store(bytes + CLSEIS_SEGY_FIXED_LENGTH, 2, 1);
    sink->block_used = CLSEIS_FILE_HEADER_BYTES;
    return clseis_cards_encode(&cards, bytes, error);
}

static clseis_status begin_file(clseis_sink *sink, const clseis_sink_setup *setup, const char *history,
                                clseis_error *error)
{
    FILE *stream = clseis_staged_stream(sink->file);
    if (isatty(fileno(stream)))
        return clseis_fail(error, CLSEIS_BAD_OPTION,
                           "traces cannot be written to a terminal; name a file, or pipe them on");
    CLSEIS_TRY(check_time_axis(sink, error));
    setvbuf(stream, NULL, _IONBF, 0);
    sink->is_su = names_su(clseis_staged_path(sink->file));
    sink->block = malloc(BLOCK_BYTES + CLSEIS_HEADER_BYTES + sink->layout.sample_count * sizeof(float));
    if (!sink->block)
        return clseis_fail_memory(error, "writing traces");
    return sink->is_su ? CLSEIS_OK : write_file_header(sink, setup, history, error);
}

clseis_status clseis_sink_create(clseis_staged *file, const clseis_sink_setup *setup, const char *history,
                                 clseis_sink **sink, clseis_error *error)
{
    *sink = malloc(sizeof **sink);
    if (!*sink)
        return clseis_fail_memory(error, "writing traces");
    **sink = (clseis_sink){
        .file = file,
        .layout = setup->layout,
        .copies = setup->copy_of != NULL,
        .coordinate_scalar = setup->copy_of ? 0 : clseis_scalar_for(setup->largest_coordinate),
        .arrays = { .size = sizeof(clseis_traces),
                    .sample_count = setup->layout.sample_count,
                    .dt_s = setup->layout.dt_s,
                    .start_s = NAN },
    };
    const clseis_status status = file ? begin_file(*sink, setup, history, error) : CLSEIS_OK;
    if (status != CLSEIS_OK)
        clseis_sink_destroy(sink);
    return status;
}

void clseis_sink_destroy(clseis_sink **sink)
{
    if (!*sink)
        return;
    free((*sink)->block);
    clseis_arrays_free(&(*sink)->arrays);
    free(*sink);
    *sink = NULL;
}

/* Clears what a SEG-Y reader would mistake for a time scalar, or for the CDP's position and line numbers. */
static void drop_su_words(const clseis_header *header, unsigned char *bytes)
{
    clseis_header_store(bytes, CLSEIS_SCALTI, 0);
    if (header->cdp_x == 0 && header->cdp_y == 0 && header->inline_number == 0 && header->crossline_number == 0)
        memset(bytes + clseis_standard_words[CLSEIS_CDPX].word.offset, 0, 4 * sizeof(int32_t));
}

static clseis_status encode_header(const clseis_sink *sink, const clseis_header *header, unsigned char *bytes,
                                   clseis_error *error)
{
    const bool encodes = !sink->copies || (header->live && header->corrected);
    const bool keeps_su_words = sink->copies && header->from_su && sink->is_su && !encodes;
    if (sink->copies) {
        memcpy(bytes, header->bytes, CLSEIS_HEADER_BYTES);
    } else {
        /* Sequence numbers start again where they would overflow. */
        const int64_t number = (int64_t)(sink->trace_count % INT32_MAX) + 1;
        memset(bytes, 0, CLSEIS_HEADER_BYTES);
        clseis_header_store(bytes, CLSEIS_TRACL, number);
        clseis_header_store(bytes, CLSEIS_TRACR, number);
    }
    if (sink->copies && header->from_su && !keeps_su_words)
        drop_su_words(header, bytes);
    if (encodes)
        CLSEIS_TRY(clseis_header_encode(header, sink->coordinate_scalar, bytes, error));
    if (sink->is_su && !keeps_su_words && (header->live || encodes))
        CLSEIS_TRY(clseis_header_unscale_times(bytes, error));
    clseis_header_store(bytes, CLSEIS_NS, (int64_t)sink->layout.sample_count);
    clseis_header_store(bytes, CLSEIS_DT, interval_us(sink));
    return CLSEIS_OK;
}

static clseis_status write_trace(clseis_sink *sink, const clseis_header *header, const float *samples,
                                 clseis_error *error)
{
    unsigned char *bytes = sink->block + sink->block_used;
    const clseis_status status = encode_header(sink, header, bytes, error);
    sink->trace_count++;
    if (status != CLSEIS_OK)
        return clseis_fail(error, status, "%s, trace %zu: %s", clseis_staged_path(sink->file), sink->trace_count,
                           error ? error->message : "");
    const clseis_byte_order order = sink->is_su ? CLSEIS_NATIVE_ORDER : CLSEIS_BIG_ENDIAN;
    if (order == CLSEIS_LITTLE_ENDIAN)
        clseis_words_swap(bytes);
    clseis_samples_encode(samples, sink->layout.sample_count, order, bytes + CLSEIS_HEADER_BYTES);
    sink->block_used += CLSEIS_HEADER_BYTES + sink->layout.sample_count * sizeof *samples;

    const size_t whole = sink->block_used / BLOCK_BYTES * BLOCK_BYTES;
    if (whole == 0)
        return CLSEIS_OK;
    CLSEIS_TRY(clseis_staged_write(sink->file, sink->block, whole, error));
    sink->block_used -= whole;
    memmove(sink->block, sink->block + whole, sink->block_used);
    return CLSEIS_OK;
}

clseis_status clseis_sink_write(clseis_sink *sink, size_t count, const clseis_header *headers, const float *samples,
                                clseis_error *error)
{
    if (!sink)
        return CLSEIS_OK;
    if (!sink->file)
        return clseis_arrays_append(&sink->arrays, &sink->array_capacity, count, headers, samples, error);
    for (size_t i = 0; i < count; i++)
        CLSEIS_TRY(write_trace(sink, &headers[i], samples + i * sink->layout.sample_count, error));
    return CLSEIS_OK;
}

clseis_status clseis_sink_finish(clseis_sink *sink, clseis_error *error)
{
    if (!sink || !sink->file)
        return CLSEIS_OK;
    const size_t bytes = sink->block_used;
    sink->block_used = 0;
    return clseis_staged_write(sink->file, sink->block, bytes, error);
}

clseis_traces clseis_sink_traces(const clseis_sink *sink)
{
    clseis_traces traces = sink->arrays;
    if (isnan(traces.start_s))
        traces.start_s = 0;
    return traces;
}
