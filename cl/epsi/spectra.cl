/* Passes that stay in the frequency domain. Each work-group of GROUP items owns one bin, and runs along it:
 * a single item with vectors in the CPU form, neighbouring items on neighbouring traces in the GPU form. */
#include "epsi/mix.cl"

#define BIN_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1), vec_type_hint(floatv))) void
#define FOR_MY_TRACES(trace, count) for (uint trace = get_local_id(0) * LANES; trace < (count); trace += GROUP * LANES)

/* `out` may be one of the mix's cubes. */
BIN_KERNEL blend(MIX_PARAMETERS, global float2 *out, uint trace_count)
{
    const uint bin = get_group_id(1);
    FOR_MY_TRACES (trace, trace_count) {
        const size_t at = (size_t)bin * trace_count + trace;
        store_complexv(out + at, mix_at(MIX_ARGUMENTS, bin, at));
    }
}

/* The inner products of four cubes, as [bin][4][4] floats. For i <= j, element (i, j) is the real part of the
 * sum of conj(Ai) Aj, and element (j, i) below the diagonal is the imaginary part. */
BIN_KERNEL measure(global const float2 *a0, global const float2 *a1, global const float2 *a2, global const float2 *a3,
                   global float *restrict products, uint trace_count)
{
    const size_t bin = get_group_id(1);
    floatv sums[4][4] = { { 0 } };
    FOR_MY_TRACES (trace, trace_count) {
        const size_t at = bin * trace_count + trace;
        const complexv a[4] = { load_complexv(a0 + at), load_complexv(a1 + at), load_complexv(a2 + at),
                                load_complexv(a3 + at) };
#pragma unroll
        for (int e = 0; e < 16; e++) {
            const int i = e / 4, j = e % 4;
            sums[i][j] = i <= j ? fma(a[i].im, a[j].im, fma(a[i].re, a[j].re, sums[i][j]))
                                : fma(-a[j].im, a[i].re, fma(a[j].re, a[i].im, sums[i][j]));
        }
    }

    local float partial[16][GROUP + 1]; /* the odd pitch spreads a column over the banks */
#pragma unroll
    for (int e = 0; e < 16; e++)
        partial[e][get_local_id(0)] = sum_lanes(sums[e / 4][e % 4]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint e = get_local_id(0); e < 16; e += GROUP) {
        float sum = 0;
        for (uint item = 0; item < GROUP; item++)
            sum += partial[e][item];
        products[bin * 16 + e] = sum;
    }
}

/* ---- Sums of a number times a run of LANES values ---- */

/* The runs stay interleaved until the end, which keeps shuffles out of the loops. */
typedef struct {
    floatv low_by_re, high_by_re, low_by_im, high_by_im;
} run_sum;

INLINE run_sum add_run(run_sum sum, float2 factor, floatv low, floatv high)
{
    const floatv re = factor.x, im = factor.y;
    return (run_sum){ fma(low, re, sum.low_by_re), fma(high, re, sum.high_by_re), fma(low, im, sum.low_by_im),
                      fma(high, im, sum.high_by_im) };
}

/* Adds the run that starts at row[column]. What lies outside [0, count) is zero. */
INLINE run_sum add_run_within(run_sum sum, float2 factor, global const float2 *row, int column, int count)
{
    global const float *parts = (global const float *)row;
    if (column >= 0 && column + LANES <= count)
        return add_run(sum, factor, load_floatv(parts + 2 * column), load_floatv(parts + 2 * column + LANES));

    floatv run[2] = { 0, 0 };
    for (int i = max(0, -2 * column); i < 2 * min(LANES, count - column); i++)
        ((float *)run)[i] = parts[2 * column + i];
    return add_run(sum, factor, run[0], run[1]);
}

/* With `sign` -1 the factors count as conjugated. */
INLINE complexv run_total(run_sum sum, float sign)
{
    const complexv by_re = split_complex(sum.low_by_re, sum.high_by_re);
    const complexv by_im = split_complex(sum.low_by_im, sum.high_by_im);
    return (complexv){ by_re.re - sign * by_im.im, by_re.im + sign * by_im.re };
}

/* With offsets counted from the middle station: for `sign` 1 the convolution, the sum of filter(m) row(s -
 * m); for -1 its adjoint, the sum of conj(filter(m)) row(s + m). The lanes take s from `column` on. */
INLINE complexv convolve_at(global const float2 *filter, global const float2 *row, int column, int stations, int sign)
{
    run_sum sum = { 0, 0, 0, 0 };
    const int middle = stations / 2, reach = middle + LANES - 1;
    const int centre = middle + sign * (column - middle); /* the tap that meets the middle of the row */
    for (int m = max(0, centre - reach); m <= min(stations - 1, centre + reach); m++)
        sum = add_run_within(sum, filter[m], row, column - sign * (m - middle), stations);
    return run_total(sum, sign);
}

/* The product over a layered earth: each row of `in` with the same row of `gathers`. All are
 * [bin][row][column], with zeros after the last station. */
BIN_KERNEL convolve(global const float2 *restrict in, global const float2 *restrict gathers,
                    global float2 *restrict out, uint trace_count, uint columns, int stations, int sign)
{
    const size_t matrix = get_group_id(1) * trace_count;
    FOR_MY_TRACES (trace, trace_count) {
        const int column = trace % columns;
        const size_t row = matrix + trace - column;
        const complexv sum = convolve_at(gathers + row, in + row, column, stations, sign);
        const intv inside = column + LANE_INDEX < stations;
        store_complexv(out + row + column, (complexv){ inside ? sum.re : (floatv)0, inside ? sum.im : (floatv)0 });
    }
}

/* ---- The near-offset gap: a cube of runs of GAP_RUN neighbouring traces, each from a (row, column) ---- */

#define GAP_RUN 16

INLINE int2 gap_place(global const int2 *runs, uint trace, int first_row)
{
    return runs[trace / GAP_RUN] + (int2)(-first_row, trace % GAP_RUN);
}

/* Adds a block of rows' share of R + conj(b) Y^H R, the misfit's gradient with respect to the data.
 * `layered_stations` is 0 unless the panel is layered. */
BIN_KERNEL gap_gradient(global const float2 *restrict model, global const float2 *restrict residual,
                        global const float2 *restrict filters, int layered_stations, global float2 *restrict gap,
                        global const int2 *runs, uint gap_traces, int first_row, int rows, int columns)
{
    const size_t bin = get_group_id(1);
    const float2 b = filters[bin * MAX_TERMS];
    model += bin * rows * columns;
    residual += bin * rows * columns;
    gap += bin * gap_traces;
    FOR_MY_TRACES (trace, gap_traces) {
        const int2 place = gap_place(runs, trace, first_row);
        const int row = place.x, column = place.y;
        const bool in_block = row >= 0 && row < rows;
        complexv sum = { 0, 0 };
        if (!layered_stations) {
            run_sum down = { 0, 0, 0, 0 };
            for (int r = 0; r < rows; r++)
                down =
                    add_run_within(down, model[r * columns + first_row + row], residual + r * columns, column, columns);
            sum = run_total(down, -1);
        } else if (in_block) {
            sum = convolve_at(model + row * columns, residual + row * columns, column, layered_stations, -1);
        }
        sum = complex_add(load_complexv(gap + trace), complex_times(sum, (float2)(b.x, -b.y)));
        if (in_block)
            sum = complex_add(sum, load_some_complex(residual + row * columns + column, columns - column));
        store_complexv(gap + trace, sum);
    }
}

/* Adds the gap's traces, from `first_bin` on, to their places in some rows of the data. */
BIN_KERNEL gap_add(global float2 *restrict data, uint first_bin, global const float2 *restrict gap,
                   global const int2 *runs, uint gap_traces, int first_row, int rows, int columns)
{
    const size_t bin = get_group_id(1);
    gap += (first_bin + bin) * gap_traces;
    FOR_MY_TRACES (trace, gap_traces) {
        const int2 place = gap_place(runs, trace, first_row);
        const int room = columns - place.y;
        if (place.x < 0 || place.x >= rows)
            continue;
        global float2 *to = data + (bin * rows + place.x) * columns + place.y;
        store_some_complex(to, complex_add(load_some_complex(to, room), load_complexv(gap + trace)), room);
    }
}
