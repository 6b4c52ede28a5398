#include "host/fft.h"

#include "host/fft_chunks.h"
#include "host/fft_lanes.h"
#include "host/kernel.h"

struct clseis_fft {
    clseis_queue *queue;
    clseis_fft_shape shape;
    clseis_fft_chunks *chunks; /* if null, the rest are used */
    clseis_buffer *plan;
    clseis_kernel *forward, *inverse;
};

size_t clseis_fft_length(size_t minimum)
{
    for (size_t length = clseis_round_up(clseis_max(minimum, 1), 32);; length += 32) {
        size_t rest = length;
        for (size_t factor = 2; factor <= 5; factor++)
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1)
            return length;
    }
}

/* Traces too long for a work-item's stack go through global memory in either form. */
static bool runs_in_lanes(const clseis_device_facts *device, const clseis_fft_shape *shape)
{
    return device->form == CLSEIS_FORM_CPU && clseis_fft_lanes_fit(device, shape->length, 2);
}

size_t clseis_fft_scratch_bytes(const clseis_device_facts *device, const clseis_fft_shape *shape)
{
    return runs_in_lanes(device, shape) ? clseis_fft_lanes_bytes(shape->length)
                                        : clseis_fft_chunks_scratch_bytes(device, shape);
}

clseis_fft *clseis_fft_create(clseis_queue *queue, const clseis_fft_shape *shape)
{
    clseis_fft *fft = clseis_queue_allocate(queue, sizeof *fft, NULL);
    if (!fft)
        return NULL;
    fft->queue = queue;
    fft->shape = *shape;
    if (runs_in_lanes(clseis_device_about(clseis_queue_device(queue)), shape)) {
        const clseis_fft_lanes lanes = clseis_fft_lanes_create(queue, shape->length);
        fft->plan = lanes.plan;
        fft->forward = clseis_kernel_create(queue, "fft/transform_cpu.cl", "forward", lanes.defines);
        fft->inverse = clseis_kernel_create(queue, "fft/transform_cpu.cl", "inverse", lanes.defines);
    } else {
        fft->chunks = clseis_fft_chunks_create(queue, shape);
    }
    return clseis_queue_status(queue, NULL) == CLSEIS_OK ? fft : NULL;
}

static void run_in_lanes(clseis_fft *fft, clseis_kernel *kernel, size_t trace_count, const clseis_buffer *from,
                         clseis_buffer *to)
{
    const size_t lanes = clseis_device_about(clseis_queue_device(fft->queue))->lanes;
    const clseis_launch_shape groups = { .items = { clseis_divide_up(trace_count, lanes) } };
    CLSEIS_LAUNCH(fft->queue, kernel, groups, ARG_BUFFER(fft->plan), ARG_BUFFER(from), ARG_BUFFER(to),
                  ARG_UINT(trace_count), ARG_UINT(fft->shape.sample_count), ARG_UINT(fft->shape.bin_count));
}

void clseis_fft_forward(clseis_fft *fft, size_t trace_count, const clseis_buffer *traces, clseis_buffer *spectra)
{
    if (fft && fft->chunks)
        clseis_fft_chunks_forward(fft->chunks, trace_count, traces, spectra);
    else if (fft)
        run_in_lanes(fft, fft->forward, trace_count, traces, spectra);
}

void clseis_fft_inverse(clseis_fft *fft, size_t trace_count, const clseis_buffer *spectra, clseis_buffer *traces)
{
    if (fft && fft->chunks)
        clseis_fft_chunks_inverse(fft->chunks, trace_count, spectra, traces);
    else if (fft)
        run_in_lanes(fft, fft->inverse, trace_count, spectra, traces);
}
