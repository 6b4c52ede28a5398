#include "io/digest.h"

#include "io/arrays.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL /* for a state on the stack */
#include <xxhash.h>

enum { BLOCK_BYTES = 120 << 10, BLOCKS_PER_REPORT = 1024 };

static void spell(const XXH3_state_t *state, clseis_digest *digest)
{
    snprintf(digest->text, sizeof digest->text, "xxh3:%016" PRIx64, (uint64_t)XXH3_64bits_digest(state));
}

clseis_status clseis_digest_input(clseis_input *input, clseis_monitor *monitor, clseis_digest *digest,
                                  clseis_error *error)
{
    *digest = (clseis_digest){ "" };
    if (!input->seekable)
        return CLSEIS_OK;
    XXH3_state_t state = { 0 };
    XXH3_64bits_reset(&state);
    void *block = malloc(BLOCK_BYTES);
    clseis_status status = block ? CLSEIS_OK : clseis_fail_memory(error, "hashing the input");
    for (uint64_t index = 0; status == CLSEIS_OK && index * BLOCK_BYTES < input->size; index++) {
        size_t count = 0;
        status = clseis_input_read(input, index * BLOCK_BYTES, block, BLOCK_BYTES, &count, error);
        if (status == CLSEIS_OK)
            XXH3_64bits_update(&state, block, count);
        if (status == CLSEIS_OK && (index + 1) % BLOCKS_PER_REPORT == 0)
            status =
                clseis_progress(monitor, "hashing the input", (double)index * BLOCK_BYTES / (double)input->size, error);
    }
    free(block);
    spell(&state, digest);
    return status;
}

clseis_status clseis_digest_path(const char *path, clseis_digest *digest, clseis_error *error)
{
    *digest = (clseis_digest){ "" };
    struct stat facts;
    if (stat(path, &facts) == 0 && S_ISFIFO(facts.st_mode))
        return CLSEIS_OK; /* opening it would wait for a writer */
    clseis_input input;
    clseis_status status = clseis_input_open(path, &input, error);
    if (status == CLSEIS_OK)
        status = clseis_digest_input(&input, &(clseis_monitor){ 0 }, digest, error);
    clseis_input_close(&input);
    return status;
}

clseis_status clseis_digest_traces(const clseis_traces *traces, clseis_digest *digest, clseis_error *error)
{
    XXH3_state_t state = { 0 };
    XXH3_64bits_reset(&state);
    XXH3_64bits_update(&state, &traces->dt_s, sizeof traces->dt_s);
    XXH3_64bits_update(&state, traces->samples, traces->count * traces->sample_count * sizeof *traces->samples);
    for (size_t i = 0; i < traces->count; i++) {
        clseis_header header;
        CLSEIS_TRY(clseis_arrays_header(traces, i, &header, error));
        XXH3_64bits_update(&state, &header, offsetof(clseis_header, live));
    }
    spell(&state, digest);
    return CLSEIS_OK;
}
