/* Real transforms of any length in global memory, where clFFT cannot serve. A work-group owns one trace of
 * [trace][length], which it spoils, and one spectrum of [trace][length / 2 + 1]. */
#undef LANES
#define LANES 1 /* in either form */
#include "fft/plan.cl"

INLINE complexv point_at(global const float2 *at)
{
    return (complexv){ at->x, at->y };
}

INLINE float2 as_pair(complexv z)
{
    return (float2)(z.re, z.im);
}

static void run_butterfly(global float2 *points, uint index, fft_pass pass, global const float2 *twiddles,
                          fft_order order)
{
    const uint stride = pass.span / pass.radix, place = index % stride;
    points += index / stride * pass.span + place;
    twiddles += pass.first_twiddle + place * (pass.radix - 1);
    complexv z[MAX_RADIX];
#pragma unroll
    for (uint k = 0; k < MAX_RADIX; k++) {
        z[k] = point_at(points + (k < pass.radix ? k * stride : 0));
        if (k > 0 && k < pass.radix && order == TWIDDLE_BEFORE)
            z[k] = complex_times(z[k], twiddles[k - 1]);
    }
    butterfly(z, pass.radix);
#pragma unroll
    for (uint k = 0; k < MAX_RADIX; k++)
        if (k < pass.radix)
            points[k * stride] = as_pair(k > 0 && order == TWIDDLE_AFTER ? complex_times(z[k], twiddles[k - 1]) : z[k]);
}

static void share_pass(global const fft_plan *plan, uint pass, global float2 *points, fft_order order)
{
    for (uint i = get_local_id(0); i < plan->length / 2 / plan->passes[pass].radix; i += get_local_size(0))
        run_butterfly(points, i, plan->passes[pass], fft_twiddles(plan), order);
}

kernel void forward(global const fft_plan *plan, global float2 *points, global float2 *bins)
{
    const uint count = plan->length / 2;
    points += get_group_id(1) * count;
    bins += get_group_id(1) * (count + 1);
    for (uint pass = 0; pass < plan->pass_count; pass++) {
        share_pass(plan, pass, points, TWIDDLE_AFTER);
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    for (uint k = get_local_id(0); k <= count / 2; k += get_local_size(0)) {
        const fft_pair pair = fft_pairs(plan)[k];
        complexv low = point_at(points + pair.point), high = point_at(points + pair.partner);
        untangle(&low, &high, pair.twiddle, 0.5f);
        bins[k] = as_pair(low);
        bins[count - k] = as_pair(high);
    }
}

kernel void inverse(global const fft_plan *plan, global float2 *points, global const float2 *bins)
{
    const uint count = plan->length / 2;
    points += get_group_id(1) * count;
    bins += get_group_id(1) * (count + 1);
    for (uint k = get_local_id(0); k <= count / 2; k += get_local_size(0)) {
        const fft_pair pair = fft_pairs(plan)[k];
        complexv low = point_at(bins + k), high = point_at(bins + count - k);
        untangle(&low, &high, (float2)(pair.twiddle.x, -pair.twiddle.y), 1.0f / plan->length);
        points[pair.point] = as_pair(high);
        points[pair.partner] = as_pair(low);
    }
    for (uint pass = plan->pass_count; pass-- > 0;) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        share_pass(plan, pass, points, TWIDDLE_BEFORE);
    }
}
