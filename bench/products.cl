/* C = A B, or A B^H, for one n x n matrix: the two classic GPU kernels. An item owns one element. */

static float2 element(global const float2 *matrix, int n, int row, int column, int adjoint)
{
    if (row >= n || column >= n)
        return 0;
    return adjoint ? matrix[column * n + row] * (float2)(1, -1) : matrix[row * n + column];
}

static float2 times(float2 p, float2 q)
{
    return (float2)(p.x * q.x - p.y * q.y, p.x * q.y + p.y * q.x);
}

kernel void global_memory(global const float2 *a, global const float2 *b, global float2 *c, int n, int adjoint)
{
    const int column = get_global_id(0), row = get_global_id(1);
    if (row >= n || column >= n)
        return;
    float2 sum = 0;
    for (int k = 0; k < n; k++)
        sum += times(a[row * n + k], element(b, n, k, column, adjoint));
    c[row * n + column] = sum;
}

kernel void local_memory(global const float2 *a, global const float2 *b, global float2 *c, int n, int adjoint)
{
    local float2 a_tile[16][16], b_tile[16][16];
    const int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float2 sum = 0;
    for (int first = 0; first < n; first += 16) {
        a_tile[y][x] = element(a, n, row, first + x, 0);
        b_tile[y][x] = element(b, n, first + y, column, adjoint);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += times(a_tile[y][k], b_tile[k][x]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}
