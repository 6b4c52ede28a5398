/* The transforms of host/fft.h with FFTW, on OpenMP's threads: [trace][sample] to [bin][trace] and back. */
#pragma once

#include <complex.h>
#include <fftw3.h>

typedef struct fftw_traces {
    size_t length, sample_count, bin_count, trace_count;
    fftwf_plan forward, inverse;
} fftw_traces;

/* Makes the plans for the sizes that are set. */
void fftw_traces_plan(fftw_traces *fft);

void fftw_traces_forward(const fftw_traces *fft, const float *traces, float complex *spectra);
void fftw_traces_inverse(const fftw_traces *fft, const float complex *spectra, float *traces);
