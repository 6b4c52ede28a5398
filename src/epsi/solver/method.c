#include "epsi/solver/method.h"

#include <math.h>

static const double USUAL_PERIOD_S = 0.05;

long clseis_solver_samples(const clseis_solver *solver, double seconds)
{
    return lround(seconds / solver->panel->dt_s);
}

clseis_lags clseis_solver_inverse_lags(const clseis_solver *solver, double reach_s)
{
    /* A filter that reached across the water layer could turn the multiples into primaries. */
    const double water = (double)(solver->analysis.first_arrival - solver->delay);
    const double wanted = reach_s * fmax(1 / solver->panel->dt_s, solver->analysis.period / USUAL_PERIOD_S);
    const long reach = lround(fmax(fmin(wanted, water / 2), 1));
    return (clseis_lags){ -solver->delay - reach, -solver->delay + reach };
}

clseis_status clseis_solver_measure(clseis_solver *solver, unsigned set, clseis_error *error)
{
    return clseis_cubes_measure(solver->cubes, set, solver->grams, error);
}

double clseis_solver_dot(const clseis_solver *solver, clseis_mix a, clseis_mix b)
{
    return clseis_mix_dot(&solver->band, solver->grams, a, b);
}

clseis_status clseis_solver_note_misfit(clseis_solver *solver, clseis_mix misfit, clseis_error *error)
{
    const double energy = clseis_solver_dot(solver, misfit, misfit);
    if (!isfinite(energy))
        return clseis_fail(
            error, CLSEIS_BAD_INPUT,
            "the demultiple diverged in iteration %zu; look for spikes or a gain in the data, or "
            "try another --method",
            solver->iteration + 1);
    solver->residuals[solver->iteration] = sqrt(fmax(energy, 0) / solver->data_energy);
    return CLSEIS_OK;
}

void clseis_solver_predict(clseis_solver *solver)
{
    clseis_cubes_multiply(solver->cubes, CLSEIS_PRODUCT, CLSEIS_MODEL, CLSEIS_TIMES_P);
}
