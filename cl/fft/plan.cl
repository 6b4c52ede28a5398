/* What both forms of the real transform share. Even and odd samples are the two parts of a complex transform
 * of half the length, which runs in place and leaves its points scrambled. host/fft_lanes.c makes the plan. */
#include "fft/butterflies.cl"

/* Splits transforms of `span` points into `radix` shorter ones each. */
typedef struct {
    uint radix, span;
    uint first_twiddle; /* of [span / radix][radix - 1] */
} fft_pass;

/* Decimation in frequency twiddles after the butterfly; its transpose, decimation in time, before it. */
typedef enum { TWIDDLE_AFTER, TWIDDLE_BEFORE, TWIDDLE_NEVER } fft_order;

/* Bins k and length / 2 - k, which come from the same two points. */
typedef struct {
    float2 twiddle;      /* -i exp(-2 pi i k / length) */
    uint point, partner; /* where those two lie when scrambled */
} fft_pair;

/* Followed in memory by fft_pair[length / 4 + 1], then by the twiddles of the passes. */
typedef struct {
    uint length, pass_count;
    uint wide_pass_count; /* the passes after these work on blocks that fit the first-level cache */
    uint unused;
    fft_pass passes[16];
} fft_plan;

INLINE global const fft_pair *fft_pairs(global const fft_plan *plan)
{
    return (global const fft_pair *)(plan + 1);
}

INLINE global const float2 *fft_twiddles(global const fft_plan *plan)
{
    return (global const float2 *)(fft_pairs(plan) + plan->length / 4 + 1);
}

/* With e = a + conj(b) and o = twiddle (a - conj(b)): *a = scale (e + o), and *b = scale conj(e - o). */
INLINE void untangle(complexv *a, complexv *b, float2 twiddle, float scale)
{
    const complexv even = { a->re + b->re, a->im - b->im };
    const complexv odd = complex_times((complexv){ a->re - b->re, a->im + b->im }, scale * twiddle);
    *a = add_scaled(odd, scale, even);
    *b = (complexv){ fma(even.re, (floatv)scale, -odd.re), fma(even.im, (floatv)-scale, odd.im) };
}
