/* The passes of an in-place complex Fourier transform, with one transform in each lane. */
#include "lanes.cl"

#define MAX_RADIX 5

/* Splits transforms of `span` points into `radix` shorter ones each. */
typedef struct {
    uint radix, span;
    uint first_twiddle; /* of [span / radix][radix - 1] */
} fft_pass;

/* (*sum, *difference) = a +- (-i b) */
INLINE void cross(complexv a, complexv b, complexv *sum, complexv *difference)
{
    *sum = (complexv){ a.re + b.im, a.im - b.re };
    *difference = (complexv){ a.re - b.im, a.im + b.re };
}

/* a + weight b */
INLINE complexv add_scaled(complexv a, float weight, complexv b)
{
    return (complexv){ fma(b.re, (floatv)weight, a.re), fma(b.im, (floatv)weight, a.im) };
}

INLINE complexv scaled(float weight, complexv a)
{
    return (complexv){ weight * a.re, weight * a.im };
}

INLINE void butterfly_2(complexv *z)
{
    const complexv first = z[0];
    z[0] = complex_add(first, z[1]);
    z[1] = complex_subtract(first, z[1]);
}

INLINE void butterfly_3(complexv *z)
{
    const float sin_120 = 0.8660254038f;
    const complexv sum = complex_add(z[1], z[2]), difference = complex_subtract(z[1], z[2]);
    cross(add_scaled(z[0], -0.5f, sum), scaled(sin_120, difference), &z[1], &z[2]);
    z[0] = complex_add(z[0], sum);
}

INLINE void butterfly_4(complexv *z)
{
    const complexv even = complex_add(z[0], z[2]), odd = complex_add(z[1], z[3]);
    cross(complex_subtract(z[0], z[2]), complex_subtract(z[1], z[3]), &z[1], &z[3]);
    z[0] = complex_add(even, odd);
    z[2] = complex_subtract(even, odd);
}

INLINE void butterfly_5(complexv *z)
{
    const float cos_72 = 0.3090169944f, cos_144 = -0.8090169944f;
    const float sin_72 = 0.9510565163f, sin_144 = 0.5877852523f;
    const complexv outer = complex_add(z[1], z[4]), outer_odd = complex_subtract(z[1], z[4]);
    const complexv inner = complex_add(z[2], z[3]), inner_odd = complex_subtract(z[2], z[3]);
    cross(add_scaled(add_scaled(z[0], cos_72, outer), cos_144, inner),
          add_scaled(scaled(sin_72, outer_odd), sin_144, inner_odd), &z[1], &z[4]);
    cross(add_scaled(add_scaled(z[0], cos_144, outer), cos_72, inner),
          add_scaled(scaled(sin_144, outer_odd), -sin_72, inner_odd), &z[2], &z[3]);
    z[0] = complex_add(z[0], complex_add(outer, inner));
}

INLINE void butterfly(complexv *z, const int radix)
{
    if (radix == 2)
        butterfly_2(z);
    else if (radix == 3)
        butterfly_3(z);
    else if (radix == 4)
        butterfly_4(z);
    else
        butterfly_5(z);
}

/* Read as two floats, each part is broadcast by its load and not by a shuffle. */
INLINE complexv twiddled(complexv z, global const float2 *twiddle)
{
    global const volatile float *parts = (global const float *)twiddle;
    return complex_times(z, (float2)(parts[0], parts[1]));
}

/* Decimation in frequency twiddles after the butterfly; its transpose, decimation in time, before it. */
typedef enum { TWIDDLE_AFTER, TWIDDLE_BEFORE, TWIDDLE_NEVER } fft_order;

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
                    z[k] =
                        order == TWIDDLE_BEFORE ? twiddled(at[k * stride], twiddle + k - 1) : at[k * stride];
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
NOT_INLINE void ordering_pass(complexv *points, uint count, global const fft_pass *pass,
                              global const float2 *twiddles)
{
    run_pass(points, count, pass, twiddles, TWIDDLE_BEFORE);
}
