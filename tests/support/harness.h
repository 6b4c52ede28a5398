/* What every test program uses. Each test runs in a process and an empty folder of its own. */
#pragma once

#include "host/kernel.h"

#include <check.h>

/* Each program defines this, and adds its tests. */
void add_tests(TCase *tests);

/* Requires that a call succeeds. It takes `&error` as its last argument. */
#define REQUIRE(call)                                                         \
    do {                                                                      \
        clseis_error error = { 0 };                                           \
        const clseis_status required = (call);                                \
        ck_assert_msg(required == CLSEIS_OK, "%s: %s", #call, error.message); \
    } while (0)

/* Requires that a call fails with `status`, and with `words` in its message. */
#define REQUIRE_REFUSAL(call, status, words)           \
    do {                                               \
        clseis_error error = { 0 };                    \
        const clseis_status refused = (call);          \
        check_refusal(refused, &error, status, words); \
    } while (0)

void check_refusal(clseis_status actual, const clseis_error *error, clseis_status expected, const char *words);

/* Zeroed memory that lasts until the test ends. */
void *test_allocate(size_t count, size_t size);

/* The first device, in the given form, until the test ends. Loop a test over both forms with
 * tcase_add_loop_test(tests, name, CLSEIS_FORM_CPU, CLSEIS_FORM_GPU + 1). */
clseis_device *test_device(clseis_form form);

/* A new queue on that device, until the test ends. */
clseis_queue *test_queue(clseis_form form);

/* Oclgrind interprets kernels, far too slowly for large cases and for the libraries. */
bool is_interpreted(void);

/* A seeded sequence, uniform in [-1, 1). */
double test_random(uint64_t *state);

/* Norm of the difference over the norm of `expected`. */
double relative_error(const float *actual, const double *expected, size_t count);
