/* Batched real transforms between [trace][sample_count] and [bin_count][trace]. An item owns LANES traces. */
#include "fft/lanes.cl"

kernel void forward(global const fft_plan *plan, global const float *traces, global float2 *spectra, uint trace_count,
                    uint sample_count, uint bin_count)
{
    const size_t first = get_global_id(0) * LANES;
    floatv samples[FFT_CAPACITY];
    complexv bins[FFT_BIN_CAPACITY];
    fft_load_traces(samples, sample_count, traces + first * sample_count, sample_count, trace_count - first);
    fft_forward(plan, samples, sample_count, bins, bin_count);
    fft_store_bins(bins, bin_count, spectra + first, trace_count, trace_count - first);
}

kernel void inverse(global const fft_plan *plan, global const float2 *spectra, global float *traces, uint trace_count,
                    uint sample_count, uint bin_count)
{
    const size_t first = get_global_id(0) * LANES;
    floatv samples[FFT_CAPACITY];
    complexv bins[FFT_BIN_CAPACITY];
    fft_load_bins(bins, bin_count, spectra + first, trace_count, trace_count - first);
    fft_inverse(plan, bins, bin_count, samples);
    fft_store_traces(samples, sample_count, traces + first * sample_count, sample_count, trace_count - first);
}
