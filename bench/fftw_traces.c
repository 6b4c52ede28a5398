/* Traces go through in blocks that stay in cache, and are transposed on the way: FFTW at its quickest. */
#include "fftw_traces.h"

#include <string.h>

enum { BLOCK = 16 };

typedef struct block {
    size_t all_bins;
    float *traces;          /* [BLOCK][length] */
    float complex *spectra; /* [BLOCK][all_bins] */
} block;

static block block_create(const fftw_traces *fft)
{
    const size_t all_bins = fft->length / 2 + 1;
    const block work = { all_bins, fftwf_alloc_real(BLOCK * fft->length), fftwf_alloc_complex(BLOCK * all_bins) };
    memset(work.traces, 0, BLOCK * fft->length * sizeof(float));
    return work;
}

static void block_destroy(block work)
{
    fftwf_free(work.traces);
    fftwf_free(work.spectra);
}

static size_t traces_from(const fftw_traces *fft, size_t first)
{
    return fft->trace_count - first < BLOCK ? fft->trace_count - first : BLOCK;
}

void fftw_traces_plan(fftw_traces *fft)
{
    const block work = block_create(fft);
    const int length = (int)fft->length, bins = (int)work.all_bins;
    fft->forward = fftwf_plan_many_dft_r2c(1, &length, BLOCK, work.traces, NULL, 1, length, work.spectra, NULL, 1, bins,
                                           FFTW_MEASURE);
    fft->inverse = fftwf_plan_many_dft_c2r(1, &length, BLOCK, work.spectra, NULL, 1, bins, work.traces, NULL, 1, length,
                                           FFTW_MEASURE);
    block_destroy(work);
}

void fftw_traces_forward(const fftw_traces *fft, const float *traces, float complex *spectra)
{
#pragma omp parallel
    {
        const block work = block_create(fft);
#pragma omp for
        for (size_t first = 0; first < fft->trace_count; first += BLOCK) {
            const size_t count = traces_from(fft, first);
            for (size_t i = 0; i < count; i++)
                memcpy(work.traces + i * fft->length, traces + (first + i) * fft->sample_count,
                       fft->sample_count * sizeof(float));
            fftwf_execute_dft_r2c(fft->forward, work.traces, work.spectra);
            for (size_t k = 0; k < fft->bin_count; k++)
                for (size_t i = 0; i < count; i++)
                    spectra[k * fft->trace_count + first + i] = work.spectra[i * work.all_bins + k];
        }
        block_destroy(work);
    }
}

void fftw_traces_inverse(const fftw_traces *fft, const float complex *spectra, float *traces)
{
    const float scale = 1 / (float)fft->length;
#pragma omp parallel
    {
        const block work = block_create(fft);
#pragma omp for
        for (size_t first = 0; first < fft->trace_count; first += BLOCK) {
            const size_t count = traces_from(fft, first);
            for (size_t k = 0; k < work.all_bins; k++)
                for (size_t i = 0; i < BLOCK; i++)
                    work.spectra[i * work.all_bins + k] =
                        k < fft->bin_count && i < count ? spectra[k * fft->trace_count + first + i] : 0;
            fftwf_execute_dft_c2r(fft->inverse, work.spectra, work.traces);
            for (size_t i = 0; i < count; i++)
                for (size_t t = 0; t < fft->sample_count; t++)
                    traces[(first + i) * fft->sample_count + t] = scale * work.traces[i * fft->length + t];
        }
        block_destroy(work);
    }
}
