/* Real Fourier transforms of LANES traces at once, one in each lane, for CPU-form kernels to include.
 * host/fft_lanes.h makes the plan and defines FFT_CAPACITY. A work-item declares
 *
 *     floatv samples[FFT_CAPACITY];
 *     complexv bins[FFT_BIN_CAPACITY];
 *
 * One point fills a cache line, so its scrambled order costs nothing and is never sorted out. */
#include "fft/passes.cl"

#define FFT_BIN_CAPACITY (FFT_CAPACITY / 2 + 1)

/* The complex transform of length / 2 points, in place: from their order to a scrambled spectrum. */
INLINE void fft_scramble(global const fft_plan *plan, complexv *points)
{
    const uint count = plan->length / 2, wide = plan->wide_pass_count, block = plan->passes[wide].span;
    for (uint p = 0; p < wide; p++)
        scrambling_pass(points, count, &plan->passes[p], fft_twiddles(plan));
    for (uint first = 0; first < count; first += block)
        for (uint p = wide; p < plan->pass_count; p++)
            scrambling_pass(points + first, block, &plan->passes[p], fft_twiddles(plan));
}

/* The same transform, from scrambled points to a spectrum in order. */
INLINE void fft_unscramble(global const fft_plan *plan, complexv *points)
{
    const uint count = plan->length / 2, wide = plan->wide_pass_count, block = plan->passes[wide].span;
    for (uint first = 0; first < count; first += block)
        for (uint p = plan->pass_count; p-- > wide;)
            ordering_pass(points + first, block, &plan->passes[p], fft_twiddles(plan));
    for (uint p = wide; p-- > 0;)
        ordering_pass(points, count, &plan->passes[p], fft_twiddles(plan));
}

/* bins[k] = sum of samples[t] exp(-2 pi i k t / length) over t < sample_count, for k < bin_count.
 * Overwrites `samples` up to the plan's length. */
NOT_INLINE void fft_forward(global const fft_plan *plan, floatv *restrict samples, uint sample_count,
                            complexv *restrict bins, uint bin_count)
{
    const uint count = plan->length / 2;
    complexv *points = (complexv *)samples;
    for (uint t = sample_count; t < 2 * count; t++)
        samples[t] = 0;
    fft_scramble(plan, points);

    global const fft_pair *pair = fft_pairs(plan);
    for (uint k = 0; k <= count / 2 && k < bin_count; k++, pair++) {
        complexv low = points[pair->point], high = points[pair->partner];
        untangle(&low, &high, pair->twiddle, 0.5f);
        bins[k] = low;
        if (count - k < bin_count)
            bins[count - k] = high;
    }
}

/* The inverse, with the division by the length. Fills `samples` up to the length, and keeps `bins`.
 * Later bins count as zero, as do the imaginary parts at zero and at the Nyquist frequency. */
NOT_INLINE void fft_inverse(global const fft_plan *plan, const complexv *restrict bins, uint bin_count,
                            floatv *restrict samples)
{
    const uint count = plan->length / 2;
    const float scale = 1.0f / plan->length;
    const complexv zero = { 0, 0 };
    complexv *points = (complexv *)samples;

    /* Each point goes to its partner's place: a forward transform of the reversed spectrum is the inverse. */
    global const fft_pair *pair = fft_pairs(plan);
    for (uint k = 0; k <= count / 2; k++, pair++) {
        complexv low = zero, high = zero;
        if (k < bin_count) {
            low = bins[k];
            if (count - k < bin_count)
                high = bins[count - k];
            if (k == 0)
                low.im = high.im = 0;
            untangle(&low, &high, (float2)(pair->twiddle.x, -pair->twiddle.y), scale);
        }
        points[pair->point] = high;
        points[pair->partner] = low;
    }
    fft_unscramble(plan, points);
}

/* ---- In and out. `lanes` is the number of traces left, from 1: lanes beyond it load as zero and are not
 * stored. Pointers are to the first lane's trace. ---- */

/* From traces that start `pitch` floats apart. */
NOT_INLINE void fft_load_traces(floatv *restrict samples, uint sample_count, global const float *traces, size_t pitch,
                                uint lanes)
{
    uint t = 0;
    for (; lanes >= LANES && t + LANES <= sample_count; t += LANES) {
        floatv rows[LANES];
#pragma unroll
        for (int i = 0; i < LANES; i++)
            rows[i] = load_floatv(traces + i * pitch + t);
        transpose_lanes(rows);
#pragma unroll
        for (int i = 0; i < LANES; i++)
            samples[t + i] = rows[i];
    }
    for (; t < sample_count; t++)
#pragma nounroll
        for (uint i = 0; i < LANES; i++)
            ((float *)&samples[t])[i] = i < lanes ? traces[i * pitch + t] : 0;
}

NOT_INLINE void fft_store_traces(const floatv *restrict samples, uint sample_count, global float *traces, size_t pitch,
                                 uint lanes)
{
    uint t = 0;
    for (; t + LANES <= sample_count; t += LANES) {
        floatv rows[LANES];
#pragma unroll
        for (int i = 0; i < LANES; i++)
            rows[i] = samples[t + i];
        transpose_lanes(rows);
#pragma unroll
        for (uint i = 0; i < LANES; i++)
            if (i < lanes)
                store_floatv(traces + i * pitch + t, rows[i]);
    }
    for (; t < sample_count; t++)
#pragma nounroll
        for (uint i = 0; i < LANES && i < lanes; i++)
            traces[i * pitch + t] = ((const float *)&samples[t])[i];
}

/* From [bin][trace] spectra, whose bins start `pitch` values apart. */
NOT_INLINE void fft_load_bins(complexv *restrict bins, uint bin_count, global const float2 *spectra, size_t pitch,
                              uint lanes)
{
    for (uint k = 0; k < bin_count; k++)
        bins[k] = load_some_complex(spectra + k * pitch, lanes);
}

NOT_INLINE void fft_store_bins(const complexv *restrict bins, uint bin_count, global float2 *spectra, size_t pitch,
                               uint lanes)
{
    for (uint k = 0; k < bin_count; k++)
        store_some_complex(spectra + k * pitch, bins[k], lanes);
}
