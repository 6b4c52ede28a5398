/* Classic EPSI (van Groenestijn and Verschuur, 2009) on one host thread, which hands only its products to a
 * device. The model is P = X S - X P; the input is a square fixed spread with reciprocal traces. */
#include "../src/base/clock.h"
#include "baseline.h"
#include "fftw_traces.h"
#include "products.h"

#include <math.h>
#include <omp.h>

/* LAPACK's solver for positive definite systems. */
void dposv_(const char *triangle, const int *n, const int *columns, double *matrix, const int *pitch, double *side,
            const int *side_pitch, int *info, size_t triangle_length);

static const double wavelet_half_s = 0.05;

typedef struct epsi {
    survey data;
    fftw_traces fft;
    size_t *first_breaks, sea_floor;    /* in samples */
    float *residual, *work;             /* [trace][sample] */
    float complex *p, *x, *xp, *d, *dp; /* [bin][trace] */
    float complex *s;                   /* [bin] */
} epsi;

static void find_first_breaks(epsi *e)
{
    const size_t samples = e->data.sample_count;
    e->sea_floor = samples;
    for (size_t i = 0; i < e->data.count; i++) {
        const float *trace = e->data.samples + i * samples;
        float peak = 0;
        for (size_t t = 0; t < samples; t++)
            peak = fmaxf(peak, fabsf(trace[t]));
        while (fabsf(trace[e->first_breaks[i]]) < 0.3F * peak)
            e->first_breaks[i]++;
        if (e->first_breaks[i] < e->sea_floor)
            e->sea_floor = e->first_breaks[i];
    }
}

/* work = the inverse transform of S D - D P, or of its adjoint. Leaves the product in dp, and spoils d. */
static void apply_model(epsi *e, bool adjoint)
{
    const size_t traces = e->data.count;
    for (size_t k = 0; k < e->fft.bin_count; k++) {
        const float complex s = adjoint ? conjf(e->s[k]) : e->s[k];
        products_multiply(e->d + k * traces, e->p + k * traces, adjoint, e->dp + k * traces);
        for (size_t i = k * traces; i < (k + 1) * traces; i++)
            e->d[i] = s * e->d[i] - e->dp[i];
    }
    fftw_traces_inverse(&e->fft, e->d, e->work);
}

/* Keeps the largest sample of each trace of `work`, in a window that opens over ten iterations. */
static void pick_spikes(epsi *e, size_t iteration, float *spikes)
{
    const size_t samples = e->data.sample_count;
    memset(spikes, 0, e->data.count * samples * sizeof *spikes);
    for (size_t i = 0; i < e->data.count; i++) {
        const float *gradient = e->work + i * samples;
        const size_t primaries_end = e->first_breaks[i] + e->sea_floor / 2,
                     end = primaries_end + samples * iteration / 10;
        size_t best = e->first_breaks[i];
        for (size_t t = best; t < end && t < samples; t++)
            best = fabsf(gradient[t]) > fabsf(gradient[best]) ? t : best;
        spikes[i * samples + best] = gradient[best];
    }
}

static double dot(const float *a, const float *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

/* The short filter S that best takes X to the spectra in d. */
static void fit_wavelet(epsi *e)
{
    enum { MAX_LAGS = 101 };
    const int half = (int)fmin(wavelet_half_s / e->data.dt_s, (MAX_LAGS - 1) / 2.0), lags = 2 * half + 1, one = 1;
    const double per_bin = 2 * M_PI / (double)e->fft.length;
    double normal[MAX_LAGS * MAX_LAGS] = { 0 }, taps[MAX_LAGS] = { 0 };
    for (size_t k = 0; k < e->fft.bin_count; k++) {
        double complex xx = 0, xd = 0;
        for (size_t i = k * e->data.count; i < (k + 1) * e->data.count; i++) {
            xx += conjf(e->x[i]) * e->x[i];
            xd += conjf(e->x[i]) * e->d[i];
        }
        for (int l = 0; l < lags; l++) {
            taps[l] += creal(cexp(I * per_bin * (double)k * (l - half)) * xd);
            for (int m = 0; m < lags; m++)
                normal[l * lags + m] += creal(xx) * cos(per_bin * (double)k * (l - m)) * (l == m ? 1.0001 : 1);
        }
    }
    int info = 0;
    dposv_("U", &lags, &one, normal, &lags, taps, &lags, &info, 1);
    if (info != 0)
        errx(EXIT_FAILURE, "the wavelet's equations are singular");
    for (size_t k = 0; k < e->fft.bin_count; k++) {
        e->s[k] = 0;
        for (int l = 0; l < lags; l++)
            e->s[k] += (float complex)(taps[l] * cexp(-I * per_bin * (double)k * (l - half)));
    }
}

/* Leaves the conservative primaries, the data plus X P, in `primaries`. */
static void iterate(epsi *e, size_t iteration, float *primaries)
{
    const size_t samples = e->data.count * e->data.sample_count, values = e->data.count * e->fft.bin_count;
    float *spikes = primaries;
    fftw_traces_forward(&e->fft, e->residual, e->d);
    apply_model(e, true);
    pick_spikes(e, iteration, spikes);
    fftw_traces_forward(&e->fft, spikes, e->d);
    apply_model(e, false);

    const float step = (float)(dot(e->residual, e->work, samples) / dot(e->work, e->work, samples));
    fftw_traces_forward(&e->fft, spikes, e->d);
    for (size_t i = 0; i < values; i++) {
        e->x[i] += step * e->d[i];
        e->xp[i] += step * e->dp[i];
    }
    fftw_traces_inverse(&e->fft, e->xp, primaries);
    for (size_t i = 0; i < samples; i++)
        primaries[i] += e->data.samples[i];

    fftw_traces_forward(&e->fft, primaries, e->d);
    fit_wavelet(e);
    for (size_t k = 0; k < e->fft.bin_count; k++)
        for (size_t i = k * e->data.count; i < (k + 1) * e->data.count; i++)
            e->d[i] -= e->s[k] * e->x[i];
    fftw_traces_inverse(&e->fft, e->d, e->residual);
}

static void *touched(size_t count, size_t size)
{
    return memset(allocate(count, size), 0, count * size);
}

/* Prints the seconds and bytes of the iterations alone, and the misfit that they leave. */
int main(int argc, char **argv)
{
    if (argc != 6)
        errx(2, "takes IN.su plain|global_memory|local_memory ITERATIONS FFT_LENGTH BINS");
    omp_set_num_threads(1);
    epsi e = { .data = read_survey(argv[1], 1) };
    const size_t traces = e.data.count, samples = traces * e.data.sample_count, bins = count_from(argv[5]);
    e.fft = (fftw_traces){
        .length = count_from(argv[4]), .sample_count = e.data.sample_count, .bin_count = bins, .trace_count = traces
    };
    e.first_breaks = allocate(traces, sizeof(size_t));
    e.residual = memcpy(allocate(samples, sizeof(float)), e.data.samples, samples * sizeof(float));
    e.work = touched(samples, sizeof(float));
    e.s = allocate(bins, sizeof *e.s);
    float complex **cubes[] = { &e.p, &e.x, &e.xp, &e.d, &e.dp };
    for (size_t i = 0; i < sizeof cubes / sizeof *cubes; i++)
        *cubes[i] = touched(bins * traces, sizeof(float complex));
    float *primaries = touched(samples, sizeof(float));

    find_first_breaks(&e);
    fftw_traces_plan(&e.fft);
    fftw_traces_forward(&e.fft, e.data.samples, e.p);
    products_prepare(argv[2], (size_t)round(sqrt((double)traces)));
    products_multiply(e.p, e.p, false, e.dp); /* some runtimes finish their build at the first launch */
    products_take_bytes();

    const double start_s = clseis_clock_s();
    for (size_t i = 0; i < count_from(argv[3]); i++)
        iterate(&e, i, primaries);
    const double seconds = clseis_clock_s() - start_s;
    printf("{\"seconds\": %g, \"bytes\": %zu, \"misfit\": %g}\n", seconds, products_take_bytes(),
           sqrt(dot(e.residual, e.residual, samples) / dot(e.data.samples, e.data.samples, samples)));
    fftwf_destroy_plan(e.fft.forward);
    fftwf_destroy_plan(e.fft.inverse);
    return EXIT_SUCCESS;
}
