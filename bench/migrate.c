/* Kirchhoff time migration as the textbook loop: exact straight-ray times, an obliquity weight, and triangle
 * anti-aliasing from three interpolated reads of the twice-integrated trace (Lumley, Claerbout and Bevc).
 * It has no derivative filter, tapers or curved rays, so it does less than the product does. */
#include "../src/base/clock.h"
#include "baseline.h"

#include <math.h>

typedef struct job {
    survey data;
    size_t nx, ny;
    float bin_m, aperture_m;
    float *slowness_squared; /* [sample], in samples per metre */
} job;

/* Forwards, then backwards. */
static void integrate_twice(float *trace, size_t count)
{
    double sum = 0;
    for (size_t t = 0; t < count; t++)
        trace[t] = (float)(sum += trace[t]);
    sum = 0;
    for (size_t t = count; t-- > 0;)
        trace[t] = (float)(sum += trace[t]);
}

/* Clamped without branches, so that the loop can be vectorised. */
static inline float read_at(const float *trace, float time, int last)
{
    int sample = (int)time;
    sample = sample < last ? sample : last;
    sample = sample > 0 ? sample : 0;
    return trace[sample] + (time - (float)sample) * (trace[sample + 1] - trace[sample]);
}

/* One way, in samples, from image sample `t` to a station at a squared distance. */
static inline float leg(const job *work, int t, float distance_squared)
{
    return sqrtf(0.25F * (float)t * (float)t + distance_squared * work->slowness_squared[t]);
}

/* `to` holds the stations as seen from the bin. */
static void add_trace(const job *work, const float *restrict trace, stations to, float *restrict image)
{
    const float source = to.source_x * to.source_x + to.source_y * to.source_y;
    const float receiver = to.receiver_x * to.receiver_x + to.receiver_y * to.receiver_y;
    const float bin_m = work->bin_m;
    const int last = (int)work->data.sample_count - 2;

    /* Samples that would read beyond the record cost nothing. */
    int end = (int)work->data.sample_count;
    while (end > 16 && leg(work, end - 16, source) + leg(work, end - 16, receiver) > (float)last)
        end -= 16;

#ifdef _OPENMP
#pragma omp simd
#endif
    for (int t = 1; t < end; t++) {
        const float down = leg(work, t, source), up = leg(work, t, receiver), time = down + up;
        const float per_down = 1 / down, per_up = 1 / up;
        const float along = fabsf(to.source_x * per_down + to.receiver_x * per_up);
        const float across = fabsf(to.source_y * per_down + to.receiver_y * per_up);
        const float half = 1 + (along > across ? along : across) * work->slowness_squared[t] * bin_m;
        const float triangle =
            2 * read_at(trace, time, last) - read_at(trace, time - half, last) - read_at(trace, time + half, last);
        const float obliquity = 0.25F * (float)t * (per_down + per_up);
        const float weighted = obliquity * triangle / (half * half);
        image[t] += time + half < (float)last ? weighted : 0;
    }
}

static void migrate(const job *work, float *image)
{
    const survey *data = &work->data;
    for (size_t i = 0; i < data->count; i++)
        integrate_twice(data->samples + i * data->sample_count, data->sample_count);
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic)
#endif
    for (size_t bin = 0; bin < work->nx * work->ny; bin++) {
        const size_t row = bin / work->nx, column = bin % work->nx;
        const float x = (float)column * work->bin_m, y = (float)row * work->bin_m;
        for (size_t i = 0; i < data->count; i++) {
            const stations at = data->places[i];
            const stations to = { at.source_x - x, at.source_y - y, at.receiver_x - x, at.receiver_y - y };
            const float dx = (to.source_x + to.receiver_x) / 2, dy = (to.source_y + to.receiver_y) / 2;
            if (dx * dx + dy * dy <= work->aperture_m * work->aperture_m)
                add_trace(work, data->samples + i * data->sample_count, to, image + bin * data->sample_count);
        }
    }
}

/* Prints the seconds of the sum alone: only that grows with the traces, so only that may be scaled up. */
int main(int argc, char **argv)
{
    if (argc != 10)
        errx(2, "takes IN.su STRIDE IMAGE.raw NX NY BIN APERTURE VELOCITY VELOCITY_PER_SECOND");
    job work = { .data = read_survey(argv[1], count_from(argv[2])),
                 .nx = count_from(argv[4]),
                 .ny = count_from(argv[5]),
                 .bin_m = strtof(argv[6], NULL),
                 .aperture_m = strtof(argv[7], NULL) };
    const size_t samples = work.data.sample_count, values = work.nx * work.ny * samples;
    work.slowness_squared = allocate(samples, sizeof(float));
    for (size_t t = 0; t < samples; t++) {
        const float velocity = strtof(argv[8], NULL) + strtof(argv[9], NULL) * (float)t * work.data.dt_s;
        work.slowness_squared[t] = powf(velocity * work.data.dt_s, -2);
    }
    float *image = memset(allocate(values, sizeof(float)), 0, values * sizeof(float)); /* faults its pages in */

    const double start_s = clseis_clock_s();
    migrate(&work, image);
    printf("{\"seconds\": %g, \"traces\": %zu}\n", clseis_clock_s() - start_s, work.data.count);
    write_floats(argv[3], image, values);
    return EXIT_SUCCESS;
}
