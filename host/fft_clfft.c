/* A clFFT plan has a fixed batch, so traces pass through it in chunks. A plan also holds scratch of its own:
 * shared between queues, it returns garbage without an error. */
#include "host/fft_clfft.h"

#include "host/kernel.h"
#include "host/runtime.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FORWARD, INVERSE, DIRECTIONS };
enum { MAX_CHUNK_BYTES = 128 << 20, LONGEST_IN_ONE_PASS = 4096 };

/* As in cl/fft/reorder_gpu.cl. */
typedef struct chunk_shape {
    uint32_t first_trace, chunk_traces, trace_count;
    uint32_t length, sample_count, bin_count;
} chunk_shape;

struct clseis_clfft {
    clseis_queue *queue;
    chunk_shape chunk;
    size_t all_bins, group_side;
    clfftPlanHandle plans[DIRECTIONS]; /* 0 until made */
    clseis_buffer *padded, *spectra;   /* [chunk_traces][length] and [chunk_traces][all_bins] */
    clseis_kernel *pad_traces, *cut_traces, *keep_bins, *restore_bins;
};

static size_t spectrum_bytes(size_t length)
{
    return (length / 2 + 1) * sizeof(float complex);
}

/* Equal chunks, which take a small part of the device's memory. */
static size_t chunk_traces(const clseis_device_facts *device, const clseis_fft_shape *shape)
{
    const size_t bytes =
        clseis_min(clseis_min(MAX_CHUNK_BYTES, device->memory_bytes / 32), device->max_buffer_bytes);
    const size_t most = clseis_max(bytes / spectrum_bytes(shape->length), 1);
    const size_t traces = clseis_max(shape->max_traces, 1);
    return clseis_divide_up(traces, clseis_divide_up(traces, most));
}

size_t clseis_clfft_scratch_bytes(const clseis_device_facts *device, const clseis_fft_shape *shape)
{
    /* Each plan of several passes adds up to two complex copies of the chunk. */
    const size_t chunks = 2 + (shape->length > LONGEST_IN_ONE_PASS ? 4 * DIRECTIONS : 0);
    return chunks * chunk_traces(device, shape) * spectrum_bytes(shape->length);
}

static void release_plans(void *object)
{
    clseis_clfft *fft = object;
    clseis_runtime_lock();
    for (int direction = 0; direction < DIRECTIONS; direction++)
        if (fft->plans[direction])
            clfftDestroyPlan(&fft->plans[direction]);
    clseis_runtime_leave_clfft();
    clseis_runtime_unlock();
}

/* Under the lock. A new plan is in single precision, and divides by the length on the way back. */
static void bake_plan(clseis_clfft *fft, int direction)
{
    clseis_queue *queue = fft->queue;
    const char *doing = "planning a transform with clFFT";
    const size_t length = fft->chunk.length, distances[] = { length, fft->all_bins };
    const clfftLayout layouts[] = { CLFFT_REAL, CLFFT_HERMITIAN_INTERLEAVED };
    clfftPlanHandle *plan = &fft->plans[direction];
    if (!clseis_queue_works(queue) ||
        !clseis_queue_check(queue, clfftCreateDefaultPlan(plan, queue->device->context, CLFFT_1D, &length),
                            doing))
        return;
    clseis_queue_check(queue, clfftSetLayout(*plan, layouts[direction], layouts[!direction]), doing);
    clseis_queue_check(queue, clfftSetPlanDistance(*plan, distances[direction], distances[!direction]),
                       doing);
    clseis_queue_check(queue, clfftSetResultLocation(*plan, CLFFT_OUTOFPLACE), doing);
    clseis_queue_check(queue, clfftSetPlanBatchSize(*plan, fft->chunk.chunk_traces), doing);
    clseis_queue_check(queue, clfftBakePlan(*plan, 1, &queue->handle, NULL, NULL), doing);
}

static void transform_chunk(clseis_clfft *fft, int direction)
{
    if (!clseis_queue_works(fft->queue))
        return;
    cl_mem arrays[] = { fft->padded->handle, fft->spectra->handle };
    clseis_runtime_lock();
    const clfftStatus code = clfftEnqueueTransform(
        fft->plans[direction], direction == FORWARD ? CLFFT_FORWARD : CLFFT_BACKWARD, 1, &fft->queue->handle,
        0, NULL, NULL, &arrays[direction], &arrays[!direction], NULL);
    clseis_runtime_unlock();
    clseis_queue_check(fft->queue, code, "transforming with clFFT");
}

/* Sends a unit spike in the chunk's last trace there and back. Says whether both results are right. */
static bool passes_trial(clseis_clfft *fft, float *trace, float complex *spectrum)
{
    clseis_queue *queue = fft->queue;
    const size_t length = fft->chunk.length, last = fft->chunk.chunk_traces - 1;
    const size_t spike =
        length / 2 - 1; /* shares no factor with an even length's half, so all phases occur */
    const float one = 1;
    clseis_buffer_zero(queue, fft->padded);
    clseis_buffer_write(queue, fft->padded, (last * length + spike) * sizeof one, &one, sizeof one);
    transform_chunk(fft, FORWARD);
    clseis_buffer_read(queue, fft->spectra, last * spectrum_bytes(length), spectrum, spectrum_bytes(length));
    clseis_buffer_zero(queue, fft->padded);
    transform_chunk(fft, INVERSE);
    clseis_buffer_read(queue, fft->padded, last * length * sizeof one, trace, length * sizeof one);
    clseis_queue_finish(queue, NULL);

    const double tolerance = 1e-4; /* rounding gives 1e-6, and a fault about 1 */
    bool right = true;
    for (size_t k = 0; k < fft->all_bins; k++)
        right &= cabs(spectrum[k] - cexp(-2 * M_PI * I * (double)(k * spike) / (double)length)) < tolerance;
    for (size_t t = 0; t < length; t++)
        right &= fabsf(trace[t] - (float)(t == spike)) < tolerance;
    return right;
}

static void check_plans(clseis_clfft *fft)
{
    const clseis_device_facts *device = &fft->queue->device->facts;
    float *trace = calloc(fft->chunk.length, sizeof *trace);
    float complex *spectrum = calloc(fft->all_bins, sizeof *spectrum);
    if (!trace || !spectrum)
        clseis_queue_fail(fft->queue, CLSEIS_NO_MEMORY, "no host memory to check a transform");
    else if (!passes_trial(fft, trace, spectrum))
        clseis_queue_fail(
            fft->queue, CLSEIS_DEVICE_FAILED,
            "clFFT gives wrong transforms of %u samples on device %zu (%s); choose another --device",
            fft->chunk.length, device->number, device->name);
    free(trace);
    free(spectrum);
}

clseis_clfft *clseis_clfft_create(clseis_queue *queue, const clseis_fft_shape *shape)
{
    clseis_clfft *fft = clseis_queue_allocate(queue, sizeof *fft, release_plans);
    if (!fft)
        return NULL;
    const clseis_device_facts *device = &queue->device->facts;
    const size_t traces = chunk_traces(device, shape);
    fft->queue = queue;
    fft->chunk = (chunk_shape){ .chunk_traces = (uint32_t)traces,
                                .length = (uint32_t)shape->length,
                                .sample_count = (uint32_t)shape->sample_count,
                                .bin_count = (uint32_t)shape->bin_count };
    fft->all_bins = shape->length / 2 + 1;
    fft->padded = clseis_buffer_create(queue, traces * shape->length * sizeof(float));
    fft->spectra = clseis_buffer_create(queue, traces * spectrum_bytes(shape->length));

    fft->group_side = 16;
    while (fft->group_side * fft->group_side > device->max_group_size)
        fft->group_side /= 2;
    char defines[32];
    snprintf(defines, sizeof defines, "-DSIDE=%zu", fft->group_side);
    fft->pad_traces = clseis_kernel_create(queue, "fft/reorder_gpu.cl", "pad_traces", defines);
    fft->cut_traces = clseis_kernel_create(queue, "fft/reorder_gpu.cl", "cut_traces", defines);
    fft->keep_bins = clseis_kernel_create(queue, "fft/reorder_gpu.cl", "keep_bins", defines);
    fft->restore_bins = clseis_kernel_create(queue, "fft/reorder_gpu.cl", "restore_bins", defines);

    clseis_runtime_lock();
    clseis_queue_check(queue, clseis_runtime_join_clfft(), "setting up clFFT");
    bake_plan(fft, FORWARD);
    bake_plan(fft, INVERSE);
    clseis_runtime_unlock();
    check_plans(fft);
    return clseis_queue_works(queue) ? fft : NULL;
}

static void reorder_samples(clseis_clfft *fft, clseis_kernel *kernel, const clseis_buffer *from,
                            clseis_buffer *to)
{
    const clseis_launch_shape samples = { .items = { fft->chunk.length, fft->chunk.chunk_traces },
                                          .group = { fft->group_side * fft->group_side } };
    CLSEIS_LAUNCH(fft->queue, kernel, samples, ARG_STRUCT(fft->chunk), ARG_BUFFER(from), ARG_BUFFER(to));
}

static void reorder_bins(clseis_clfft *fft, clseis_kernel *kernel, const clseis_buffer *from,
                         clseis_buffer *to)
{
    const clseis_launch_shape bins = { .items = { fft->all_bins, fft->chunk.chunk_traces },
                                       .group = { fft->group_side, fft->group_side } };
    CLSEIS_LAUNCH(fft->queue, kernel, bins, ARG_STRUCT(fft->chunk), ARG_BUFFER(from), ARG_BUFFER(to));
}

void clseis_clfft_forward(clseis_clfft *fft, size_t trace_count, const clseis_buffer *traces,
                          clseis_buffer *spectra)
{
    chunk_shape *chunk = &fft->chunk;
    chunk->trace_count = (uint32_t)trace_count;
    for (chunk->first_trace = 0; chunk->first_trace < trace_count;
         chunk->first_trace += chunk->chunk_traces) {
        reorder_samples(fft, fft->pad_traces, traces, fft->padded);
        transform_chunk(fft, FORWARD);
        reorder_bins(fft, fft->keep_bins, fft->spectra, spectra);
    }
}

void clseis_clfft_inverse(clseis_clfft *fft, size_t trace_count, const clseis_buffer *spectra,
                          clseis_buffer *traces)
{
    chunk_shape *chunk = &fft->chunk;
    chunk->trace_count = (uint32_t)trace_count;
    for (chunk->first_trace = 0; chunk->first_trace < trace_count;
         chunk->first_trace += chunk->chunk_traces) {
        reorder_bins(fft, fft->restore_bins, spectra, fft->spectra);
        transform_chunk(fft, INVERSE);
        reorder_samples(fft, fft->cut_traces, fft->padded, traces);
    }
}
