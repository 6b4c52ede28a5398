/* Reading a source's traces. */
#include "base/sizes.h"
#include "io/arrays.h"
#include "io/source_state.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_BYTES = 120 << 10, /* stays in the cache, and below the size for which malloc maps fresh pages */
    LONG_TRACE_BYTES = 4096, /* from here, a system call for each header costs less than copying the samples */
};

/* The last file that starts at or before a trace. */
static size_t file_holding(const clseis_source *source, size_t index)
{
    size_t low = 0, high = source->file_count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        if (source->first_traces[middle] <= index)
            low = middle;
        else
            high = middle;
    }
    return low;
}

clseis_trace_name clseis_source_trace_name(const clseis_source *source, size_t index)
{
    const char *file_name = clseis_source_name(source);
    if (source->file_count > 0) {
        const size_t file = file_holding(source, index);
        file_name = source->files[file].input.name;
        index -= source->first_traces[file];
    }
    clseis_trace_name name;
    snprintf(name.text, sizeof name.text, "%.480s, trace %zu", file_name, index + 1);
    return name;
}

static clseis_status note_skipped(clseis_source *source, size_t index, clseis_error *error)
{
    const size_t byte = index / 8;
    const unsigned char bit = (unsigned char)(1U << index % 8);
    if (byte >= source->skipped_bytes) {
        const size_t bytes = 2 * byte + 1;
        unsigned char *bits = realloc(source->skipped, bytes);
        if (!bits)
            return clseis_fail_memory(error, "the list of skipped traces");
        memset(bits + source->skipped_bytes, 0, bytes - source->skipped_bytes);
        source->skipped = bits;
        source->skipped_bytes = bytes;
    }
    source->skipped_count += !(source->skipped[byte] & bit);
    source->skipped[byte] |= bit;
    source->first_skipped = clseis_min(source->first_skipped, index);
    return CLSEIS_OK;
}

static clseis_status reject_samples(clseis_source *source, size_t index, clseis_header *header, float *samples,
                                    clseis_error *error)
{
    if (header->live && !source->reading.skip_bad_traces) {
        size_t bad = 0;
        while (isfinite(samples[bad]))
            bad++;
        return clseis_fail(error, CLSEIS_BAD_INPUT,
                           "sample %zu is %s; give --skip-bad-traces to treat such traces as dead, or "
                           "--sample-format if the format is mislabelled",
                           bad + 1, isnan(samples[bad]) ? "NaN" : "infinite");
    }
    memset(samples, 0, source->layout.sample_count * sizeof *samples);
    if (!header->live)
        return CLSEIS_OK;
    clseis_header_kill(header);
    pthread_mutex_lock(&source->lock);
    const clseis_status status = note_skipped(source, index, error);
    pthread_mutex_unlock(&source->lock);
    return status;
}

/* `stored` is the trace as it lies in `file`; both are null for traces in memory. */
static clseis_status decode(clseis_source *source, const clseis_trace_file *file, const unsigned char *stored,
                            size_t index, clseis_header *header, float *samples, clseis_error *error)
{
    CLSEIS_TRY(file ? clseis_trace_file_decode(file, stored, header, error)
                    : clseis_arrays_header(&source->arrays, index, header, error));
    if (header->live && source->geometry)
        CLSEIS_TRY(clseis_geometry_place(source->geometry, header, error));
    if (header->live && !isnan(source->reading.cdp_spacing))
        clseis_geometry_place_by_cdp(source->reading.cdp_spacing, header);
    if (!samples)
        return CLSEIS_OK;

    const size_t count = source->layout.sample_count;
    const bool finite = file ? clseis_samples_decode(stored + file->framing.header_bytes, count,
                                                     file->framing.sample_type, file->framing.order, samples)
                             : clseis_samples_decode((const void *)(source->arrays.samples + index * count), count,
                                                     CLSEIS_IEEE, CLSEIS_NATIVE_ORDER, samples);
    return finite ? CLSEIS_OK : reject_samples(source, index, header, samples, error);
}

/* Where the traces of one call go. */
typedef struct request {
    size_t first, count, done;
    clseis_header *headers;
    float *samples; /* null for the headers alone */
    float *scratch; /* one trace, when only its samples can tell whether a header is live */
} request;

static clseis_status deliver(clseis_source *source, const clseis_trace_file *file, const unsigned char *stored,
                             request *wanted, clseis_error *error)
{
    const size_t index = wanted->first + wanted->done;
    float *samples = wanted->samples ? wanted->samples + wanted->done * source->layout.sample_count : wanted->scratch;
    const clseis_status status = decode(source, file, stored, index, &wanted->headers[wanted->done++], samples, error);
    if (status != CLSEIS_OK && error)
        clseis_error_set(error, status, "%s: %s", clseis_source_trace_name(source, index).text, error->message);
    return status;
}

/* Reads on to the end of the request, or of the file that holds its next trace. */
static clseis_status read_from_file(clseis_source *source, request *wanted, clseis_error *error)
{
    const size_t file_index = file_holding(source, wanted->first + wanted->done);
    clseis_trace_file *file = &source->files[file_index];
    const clseis_framing *framing = &file->framing;
    const bool skips_samples =
        !wanted->samples && !wanted->scratch && file->input.seekable && framing->trace_bytes >= LONG_TRACE_BYTES;
    const size_t block_traces = skips_samples ? 1 : clseis_max(BLOCK_BYTES / framing->trace_bytes, 1);
    unsigned char *block = malloc(block_traces * framing->trace_bytes);
    clseis_status status = block ? CLSEIS_OK : clseis_fail_memory(error, "reading traces");

    size_t next = wanted->first + wanted->done - source->first_traces[file_index];
    while (status == CLSEIS_OK && wanted->done < wanted->count && next < file->trace_count) {
        size_t count = clseis_min(clseis_min(block_traces, wanted->count - wanted->done), file->trace_count - next);
        size_t bytes = 0;
        status = skips_samples ? clseis_input_read(&file->input, framing->first_byte + next * framing->trace_bytes,
                                                   block, framing->header_bytes, &bytes, error)
                               : clseis_trace_file_read(file, next, &count, block, error);
        for (size_t i = 0; status == CLSEIS_OK && i < count; i++)
            status = deliver(source, file, block + i * framing->trace_bytes, wanted, error);
        next += count;
    }
    free(block);
    return status;
}

static clseis_status fulfil(clseis_source *source, request *wanted, clseis_error *error)
{
    if (!wanted->samples && source->reading.skip_bad_traces) {
        wanted->scratch = malloc(source->layout.sample_count * sizeof *wanted->scratch);
        if (!wanted->scratch)
            return clseis_fail_memory(error, "reading traces");
    }
    clseis_status status = CLSEIS_OK;
    while (status == CLSEIS_OK && wanted->done < wanted->count &&
           wanted->first + wanted->done < clseis_source_trace_count(source))
        status =
            source->file_count > 0 ? read_from_file(source, wanted, error) : deliver(source, NULL, NULL, wanted, error);
    free(wanted->scratch);
    return status;
}

clseis_status clseis_source_read(clseis_source *source, size_t first, size_t count, clseis_header *headers,
                                 float *samples, clseis_error *error)
{
    assert(first + count <= clseis_source_trace_count(source));
    return fulfil(source, &(request){ .first = first, .count = count, .headers = headers, .samples = samples }, error);
}

clseis_status clseis_source_next(clseis_source *source, size_t capacity, clseis_header *headers, float *samples,
                                 size_t *count, clseis_error *error)
{
    request wanted = { .first = source->next, .count = capacity, .headers = headers, .samples = samples };
    const clseis_status status = fulfil(source, &wanted, error);
    source->next += wanted.done;
    *count = wanted.done;
    return status;
}
