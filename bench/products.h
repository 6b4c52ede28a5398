/* EPSI's matrix products, one frequency at a time: in a plain loop, or with a round trip to a device. */
#pragma once

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>

/* `strategy` is "plain", or a kernel of products.cl. That runs on the first GPU, or else on any device. */
void products_prepare(const char *strategy, size_t side);

/* C = A B, or A B^H. */
void products_multiply(const float complex *a, const float complex *b, bool adjoint, float complex *c);

/* To and from the device since the last call. */
size_t products_take_bytes(void);
