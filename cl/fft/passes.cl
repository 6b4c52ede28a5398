/* The passes of an in-place complex Fourier transform, with one transform in each lane. */
#include "fft/plan.cl"

/* Read as two floats, each part is broadcast by its load and not by a shuffle. */
INLINE complexv twiddled(complexv z, global const float2 *twiddle)
{
    global const volatile float *parts = (global const float *)twiddle;
    return complex_times(z, (float2)(parts[0], parts[1]));
}

INLINE void sweep(complexv *points, uint count, size_t span, global const float2 *twiddles, const int radix,
                  const fft_order order)
{
    const size_t stride = span / radix;
    for (complexv *block = points; block < points + count; block += span) {
        global const float2 *twiddle = twiddles;
#pragma nounroll
        for (complexv *at = block; at < block + stride; at++, twiddle += radix - 1) {
            complexv z[MAX_RADIX];
            z[0] = at[0];
#pragma unroll
            for (int k = 1; k < MAX_RADIX; k++)
                if (k < radix)
                    z[k] = order == TWIDDLE_BEFORE ? twiddled(at[k * stride], twiddle + k - 1) : at[k * stride];
            butterfly(z, radix);
            at[0] = z[0];
#pragma unroll
            for (int k = 1; k < MAX_RADIX; k++)
                if (k < radix)
                    at[k * stride] = order == TWIDDLE_AFTER ? twiddled(z[k], twiddle + k - 1) : z[k];
        }
    }
}

INLINE void run_pass(complexv *points, uint count, global const fft_pass *pass, global const float2 *twiddles,
                     const fft_order order)
{
    twiddles += pass->first_twiddle;
    if (pass->span == 4)
        sweep(points, count, 4, twiddles, 4, TWIDDLE_NEVER);
    else if (pass->radix == 4)
        sweep(points, count, pass->span, twiddles, 4, order);
    else if (pass->radix == 2)
        sweep(points, count, pass->span, twiddles, 2, order);
    else if (pass->radix == 3)
        sweep(points, count, pass->span, twiddles, 3, order);
    else
        sweep(points, count, pass->span, twiddles, 5, order);
}

/* Run from the first pass to the last, these take points in order and leave the spectrum scrambled. */
NOT_INLINE void scrambling_pass(complexv *points, uint count, global const fft_pass *pass,
                                global const float2 *twiddles)
{
    run_pass(points, count, pass, twiddles, TWIDDLE_AFTER);
}

/* Run from the last pass to the first, these take scrambled points and leave the spectrum in order. */
NOT_INLINE void ordering_pass(complexv *points, uint count, global const fft_pass *pass, global const float2 *twiddles)
{
    run_pass(points, count, pass, twiddles, TWIDDLE_BEFORE);
}
