/* Sums and inner products of cubes. */
#include "epsi/bins.cl"
#include "epsi/mix.cl"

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
