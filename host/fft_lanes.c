#include "host/fft_lanes.h"

#include "base/sizes.h"
#include "host/stack.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEAST_CAPACITY = 8192, CACHED_BLOCK_BYTES = 20 * 1024 };

/* These three are laid out as in cl/fft. */
typedef struct fft_pass {
    uint32_t radix, span, first_twiddle;
} fft_pass;

typedef struct fft_pair {
    float complex twiddle;
    uint32_t point, partner;
} fft_pair;

typedef struct fft_plan {
    uint32_t length, pass_count, wide_pass_count, unused;
    fft_pass passes[16];
    fft_pair pairs[];
} fft_plan;

/* Stack that is never touched costs nothing, so one build serves all common lengths. */
static size_t capacity_for(size_t length)
{
    size_t capacity = LEAST_CAPACITY;
    while (capacity < length)
        capacity *= 2;
    return capacity;
}

bool clseis_fft_lanes_fit(const clseis_device_facts *device, size_t length, size_t array_count)
{
    return array_count * capacity_for(length) * device->lanes * sizeof(float) <= clseis_private_bytes();
}

size_t clseis_fft_lanes_bytes(size_t length)
{
    return sizeof(fft_plan) + (length / 4 + 1) * sizeof(fft_pair) + length / 2 * sizeof(float complex);
}

/* Odd factors go first and fours last, so that the last pass is always a four without twiddles. */
static uint32_t next_radix(uint32_t span)
{
    if (span % 5 == 0)
        return 5;
    if (span % 3 == 0)
        return 3;
    return __builtin_ctz(span) % 2 ? 2 : 4;
}

static float complex root_of_unity(size_t power, size_t order)
{
    return (float complex)cexp(-2 * M_PI * I * (double)power / (double)order);
}

static void plan_passes(fft_plan *plan, size_t lanes)
{
    float complex *twiddles = (float complex *)(plan->pairs + plan->length / 4 + 1);
    uint32_t used = 0;
    for (uint32_t span = plan->length / 2; span > 1; span /= next_radix(span)) {
        const uint32_t radix = next_radix(span);
        plan->passes[plan->pass_count++] = (fft_pass){ radix, span, used };
        plan->wide_pass_count += span * lanes * sizeof(float complex) > CACHED_BLOCK_BYTES;
        for (size_t j = 0; j < span / radix; j++)
            for (size_t k = 1; k < radix; k++)
                twiddles[used++] = root_of_unity(j * k, span);
    }
}

/* Where the passes leave point k: at its digits reversed. */
static uint32_t scrambled(const fft_plan *plan, uint32_t k)
{
    uint32_t place = 0;
    for (const fft_pass *pass = plan->passes; pass < plan->passes + plan->pass_count; pass++) {
        place += k % pass->radix * (pass->span / pass->radix);
        k /= pass->radix;
    }
    return place;
}

clseis_fft_lanes clseis_fft_lanes_create(clseis_queue *queue, size_t length)
{
    clseis_fft_lanes lanes = { 0 };
    snprintf(lanes.defines, sizeof lanes.defines, "-DFFT_CAPACITY=%zu", capacity_for(length));
    const size_t bytes = clseis_fft_lanes_bytes(length);
    fft_plan *plan = calloc(1, bytes);
    if (!plan) {
        clseis_queue_fail(queue, CLSEIS_NO_MEMORY, "no host memory for a transform of %zu samples", length);
        return lanes;
    }

    plan->length = (uint32_t)length;
    plan_passes(plan, clseis_device_about(clseis_queue_device(queue))->lanes);
    for (uint32_t k = 0; k <= length / 4; k++)
        plan->pairs[k] = (fft_pair){ .twiddle = -I * root_of_unity(k, length),
                                     .point = scrambled(plan, k),
                                     .partner = scrambled(plan, plan->length / 2 - k) };
    lanes.plan = clseis_buffer_create_from(queue, plan, bytes);
    free(plan);
    return lanes;
}
