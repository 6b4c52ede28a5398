/* Sums of filtered cubes, their inner products, and the short filters that fit one sum to another.
 * All of it is on the host, in double precision, from a few numbers for each frequency. */
#pragma once

#include "base/error.h"

#include <complex.h>

/* The transform F: it pads a trace to `length` and keeps the first bins. */
typedef struct clseis_band {
    size_t length, bin_count;
    double complex *turns; /* [length]: exp(-2 pi i n / length) */
} clseis_band;

clseis_status clseis_band_create(size_t length, size_t bin_count, clseis_band *band, clseis_error *error);
void clseis_band_destroy(clseis_band *band);

/* The sum of spectrum(k) exp(2 pi i k lag / length): the analytic signal at that lag, times length / 2. */
double complex clseis_band_sample(const clseis_band *band, const double complex *spectrum, long lag);

/* The spectra, [bin][row][station], that every method works with. Each gives them its own names. */
typedef unsigned clseis_cube;
enum { CLSEIS_DATA, CLSEIS_MODEL, CLSEIS_PRODUCT, CLSEIS_SPARE, CLSEIS_CUBE_COUNT };

/* gain filter(k) cube. A null filter is 1. */
typedef struct clseis_term {
    clseis_cube cube;
    double gain;
    const double complex *filter;
} clseis_term;

typedef struct clseis_mix {
    size_t count;
    clseis_term terms[CLSEIS_CUBE_COUNT];
} clseis_mix;

// clang-format off
#define TERM(gain, cube)             { cube, gain, NULL }
#define FILTERED(gain, filter, cube) { cube, gain, filter }
#define MIX(...) ((clseis_mix){ sizeof((clseis_term[]){ __VA_ARGS__ }) / sizeof(clseis_term), { __VA_ARGS__ } })
#define CUBE(cube) MIX(TERM(1, cube))
// clang-format on

static inline double complex clseis_term_at(const clseis_term *term, size_t bin)
{
    return term->filter ? term->gain * term->filter[bin] : term->gain;
}

/* For one bin: of[i][j] is the sum over all traces of conj(cube i) times cube j. */
typedef struct clseis_gram {
    double complex of[CLSEIS_CUBE_COUNT][CLSEIS_CUBE_COUNT];
} clseis_gram;

/* The real inner product of two mixes over the whole band. `grams` has one for each bin. */
double clseis_mix_dot(const clseis_band *band, const clseis_gram *grams, clseis_mix a, clseis_mix b);

/* The taps of a filter, in samples. */
typedef struct clseis_lags {
    long first, last;
} clseis_lags;

typedef struct clseis_unknown {
    clseis_mix input;
    clseis_lags lags;
    double complex *filter; /* [bin]: receives the spectrum */
} clseis_unknown;

/* Finds the filters that minimise the sum over bins of weight |target - filter1 input1 - ...|^2. Null weights
 * are 1. An input without energy gets a zero filter. */
clseis_status clseis_filters_fit(const clseis_band *band, const clseis_gram *grams, const double *weights,
                                 clseis_mix target, const clseis_unknown *unknowns, size_t count, clseis_error *error);

/* Replaces a spectrum by the nearest that has only these lags. */
clseis_status clseis_filter_shorten(const clseis_band *band, clseis_lags lags, double complex *filter,
                                    clseis_error *error);
