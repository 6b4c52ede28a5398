/* A panel's spectra on the devices, and the operators that the methods are written in.
 *
 * The wanted rows are shared out among the devices of every rank, and callers see none of that. Calls that
 * return no status only queue their work; a failure comes out of the next call that returns one. Those wait,
 * and are collective. */
#pragma once

#include "epsi/solver.h"
#include "epsi/solver/filters.h"

typedef struct clseis_cubes clseis_cubes;

/* All of it is borrowed for the life of the cubes. */
typedef struct clseis_cubes_setup {
    clseis_task *task;
    const clseis_panel *panel;
    size_t length, bin_count;
    const int32_t *first_breaks; /* [wanted row][station], in samples */
    bool shrinks;                /* CLSEIS_SHRINK and clseis_cubes_refine_gap will be used */
} clseis_cubes_setup;

/* Notes where the rows would lie, or refuses. Reads neither cells nor samples. */
clseis_status clseis_cubes_describe(const clseis_cubes_setup *setup, clseis_error *error);

/* Transforms the whole panel into the operator P. */
clseis_status clseis_cubes_create(const clseis_cubes_setup *setup, clseis_cubes **cubes, clseis_error *error);

/* Adds what each device did to the task's findings. */
void clseis_cubes_destroy(clseis_cubes **cubes);

/* Puts the wanted rows of P in CLSEIS_DATA, and zeros in every other cube. */
void clseis_cubes_load(clseis_cubes *cubes);

/* Labels the timeline from here on. */
void clseis_cubes_start_iteration(clseis_cubes *cubes, size_t iteration);

/* ---- Operators ---- */

typedef enum clseis_side { CLSEIS_TIMES_P, CLSEIS_TIMES_P_ADJOINT } clseis_side;

/* out = in P, or in P^H. `in` is zero in dead cells; there `out` gets any finite value. */
void clseis_cubes_multiply(clseis_cubes *cubes, clseis_cube out, clseis_cube in, clseis_side side);

/* The largest singular value of P in each bin, by power iteration from one of its rows. Overwrites the cubes. */
clseis_status clseis_cubes_operator_norms(clseis_cubes *cubes, size_t row, double *norms, clseis_error *error);

/* out = mix. Here and below, `out` may be part of the mix. */
void clseis_cubes_blend(clseis_cubes *cubes, clseis_cube out, clseis_mix mix);

typedef enum clseis_rule_kind {
    CLSEIS_KEEP,   /* the samples as they are */
    CLSEIS_CLIP,   /* limited to +-level */
    CLSEIS_SHRINK, /* z' = soft threshold of y + samples; gives y = z' + momentum (z' - z), and keeps z' and y */
    CLSEIS_PICK,   /* only the largest sample in each trace's window */
} clseis_rule_kind;

/* What happens to each trace in time. Times are in samples. cl/epsi/rules.cl has the same fields. */
typedef struct clseis_rule {
    int32_t kind;
    int32_t first;              /* earlier samples become zero */
    float level, guessed_level; /* CLSEIS_SHRINK takes the second for guessed cells */
    float momentum;
    int32_t lead, reach; /* the window runs from `lead` before the first break to `reach` after it, */
    float growth;        /* and on over this fraction of the rest of the record */
} clseis_rule;

/* out = F rule(F' mix), where F' cuts to the record's length. Dead cells become zero. */
void clseis_cubes_sweep(clseis_cubes *cubes, clseis_cube out, clseis_mix mix, clseis_rule rule);

#define CUBE_SET(cube) (1U << (cube))
#define CLSEIS_ALL_CUBES (CUBE_SET(CLSEIS_CUBE_COUNT) - 1)

/* Fills the inner products among a set of cubes into grams[bin]. The others become meaningless. */
clseis_status clseis_cubes_measure(clseis_cubes *cubes, unsigned set, clseis_gram *grams, clseis_error *error);

/* A descent on the guessed cells of the wanted rows, for the misfit `residual` = P - CLSEIS_MODEL (w - b P). */
typedef struct clseis_gap_step {
    clseis_cube residual;
    const double complex *b;
    double step, momentum;
    int32_t first; /* earlier samples do not change */
} clseis_gap_step;

/* Changes both the operator and CLSEIS_DATA, and nothing if no cell is guessed. */
clseis_status clseis_cubes_refine_gap(clseis_cubes *cubes, clseis_gap_step step, clseis_error *error);

/* ---- To and from the host ---- */

/* traces = F' mix, as [wanted row][station][sample] on every rank. Overwrites CLSEIS_DATA and CLSEIS_SPARE. */
clseis_status clseis_cubes_export(clseis_cubes *cubes, clseis_mix mix, float *traces, clseis_error *error);

/* The state is a set of cubes, and what CLSEIS_SHRINK and the gap remember. It does not depend on the
 * devices. It starts with the lowest cube of the set, as [bin][wanted row][station] of float complex. */
size_t clseis_cubes_state_floats(const clseis_cubes *cubes, unsigned set);

/* `state` must be zeroed. Every rank gets all of it. */
clseis_status clseis_cubes_save(clseis_cubes *cubes, unsigned set, float *state, clseis_error *error);

/* Into cubes that have been loaded, and whose gap has not been refined. */
clseis_status clseis_cubes_restore(clseis_cubes *cubes, unsigned set, const float *state, clseis_error *error);
