/* The most that a device can do: nothing but arithmetic, and nothing but memory traffic. */
#include "lanes.cl"

#define CHAINS 12 /* independent sums: enough to fill the pipelines, and few enough for 16 registers */

/* Each item does `turns` x CHAINS x LANES fused multiply-adds, and writes the mean of what they added. */
kernel void multiply_add(global float *added, uint turns, float one)
{
    /* Never so. But PoCL 7 turns a loop that all items share inside out, and keeps its sums in memory. */
    if (get_global_id(0) == UINT_MAX)
        return;
    floatv sums[CHAINS];
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        sums[i] = i;
#pragma unroll 8
    for (uint turn = 0; turn < turns; turn++)
#pragma unroll
        for (int i = 0; i < CHAINS; i++)
            sums[i] = fma(sums[i], (floatv)one, (floatv)one);
    floatv total = 0;
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        total += sums[i] - (float)i;
    added[get_global_id(0)] = sum_lanes(total) / (CHAINS * LANES);
}

/* Adds 1 to every value. A group sweeps `turns` neighbouring runs, of one vector for each of its items. */
kernel void increment(global floatv *values, uint turns)
{
    values += get_group_id(0) * get_local_size(0) * turns + get_local_id(0);
    for (uint turn = 0; turn < turns; turn++)
        values[turn * get_local_size(0)] += 1;
}
