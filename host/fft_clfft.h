/* The transforms of host/fft.h through clFFT. Private to host/. */
#pragma once

#include "host/fft.h"

typedef struct clseis_clfft clseis_clfft;

/* Fails the queue unless a known signal comes out right both ways. */
clseis_clfft *clseis_clfft_create(clseis_queue *queue, const clseis_fft_shape *shape);

void clseis_clfft_forward(clseis_clfft *fft, size_t trace_count, const clseis_buffer *traces,
                          clseis_buffer *spectra);
void clseis_clfft_inverse(clseis_clfft *fft, size_t trace_count, const clseis_buffer *spectra,
                          clseis_buffer *traces);

size_t clseis_clfft_scratch_bytes(const clseis_device_facts *device, const clseis_fft_shape *shape);
