/* Batched complex products as three real ones, which saves a quarter of the multiplications:
 *
 *     Re C = Ar Br - Ai Bi        Im C = (Ar + Ai)(Br + Bi) - Ar Br - Ai Bi
 *
 * An item owns one block of columns of one C. It packs a block of B, which stays in the second-level cache,
 * and passes panels of TILE_ROWS rows of A over it, one plane at a time so that the panel stays in the first.
 *
 * TILE_ROWS x TILE_VECTORS   sums kept in registers
 * BLOCK_DEPTH, BLOCK_STRIPS  most rows of B, and most tiles across, in a block */
#include "gemm/pack_cpu.cl"
#include "gemm/shape.cl"

#define STEP 4 /* of depth, in one turn of the inner loop */
#define BLOCK_VECTORS (BLOCK_STRIPS * TILE_VECTORS)
#define PANEL_PITCH (BLOCK_DEPTH / LANES + 2) /* these two are padded, so that rows fall in different cache sets */
#define STRIP_PITCH ((BLOCK_DEPTH + 1) * TILE_VECTORS)

typedef struct {
    floatv b[3][BLOCK_STRIPS][STRIP_PITCH];
    floatv a[3][TILE_ROWS][PANEL_PITCH];
    floatv sums[3][TILE_ROWS][BLOCK_VECTORS];
} workspace;

/* The part of a product that is being worked on. */
typedef struct {
    product_shape shape;
    operand a, b;
    global float2 *c;
    int first_column, vectors;
    span depth; /* in whole vectors */
} product_block;

INLINE void fetch_ahead(global const float2 *address)
{
#if defined __x86_64__ || defined __aarch64__
    __builtin_prefetch((const void *)(size_t)address, 0, 2);
#endif
}

/* sums = a b for `rows` x `vectors`. Meanwhile it asks for `depth` values from `ahead`. */
INLINE void multiply_tile(const float *a, const floatv *b, int depth, floatv *sums, global const float2 *ahead,
                          const int rows, const int vectors)
{
    floatv tile[TILE_ROWS][TILE_VECTORS] = { 0 };
#pragma nounroll
    for (int k = 0; k < depth; k += STEP, a += STEP, b += STEP * TILE_VECTORS, ahead += STEP) {
        fetch_ahead(ahead);
#pragma unroll
        for (int i = 0; i < STEP * TILE_ROWS * TILE_VECTORS; i++) {
            const int s = i / TILE_VECTORS / TILE_ROWS, r = i / TILE_VECTORS % TILE_ROWS, v = i % TILE_VECTORS;
            if (r < rows && v < vectors)
                tile[r][v] = fma((floatv)a[r * PANEL_PITCH * LANES + s], b[s * TILE_VECTORS + v], tile[r][v]);
        }
    }
#pragma unroll
    for (int i = 0; i < TILE_ROWS * TILE_VECTORS; i++) {
        const int r = i / TILE_VECTORS, v = i % TILE_VECTORS;
        if (r < rows && v < vectors)
            sums[r * BLOCK_VECTORS + v] = tile[r][v];
    }
}

/* Picks a smaller tile at the matrix's edges. */
NOT_INLINE void multiply_strip(const float *restrict a, const floatv *restrict b, int depth, floatv *restrict sums,
                               global const float2 *ahead, int rows, int vectors)
{
    if (vectors < TILE_VECTORS)
        for (int v = 0; v < vectors; v++)
            multiply_tile(a, b + v, depth, sums + v, ahead, TILE_ROWS, 1);
    else if (rows <= TILE_ROWS / 2)
        multiply_tile(a, b, depth, sums, ahead, TILE_ROWS / 2, TILE_VECTORS);
    else
        multiply_tile(a, b, depth, sums, ahead, TILE_ROWS, TILE_VECTORS);
}

/* Main memory is read behind the arithmetic, a row for each tile: first this panel's rows of C, and then the
 * next panel's rows of A. */
INLINE global const float2 *row_needed_next(const product_block *block, int first_row, int tile)
{
    const int row = first_row + tile % (2 * TILE_ROWS);
    if (row < first_row + TILE_ROWS)
        return block->c + (size_t)row * block->shape.columns + block->first_column;
    return block->a.values + (size_t)row * block->shape.depth + block->depth.first;
}

INLINE void multiply_panel(workspace *work, const product_block *block, int first_row, int rows)
{
    const span band = band_of_rows(block->shape, first_row, rows);
    int tile = 0;
    for (int plane = 0; plane < 3; plane++)
        for (int v = 0; v < block->vectors; v += TILE_VECTORS) {
            const int column = block->first_column + v * LANES, width = TILE_VECTORS * LANES;
            const span depth = overlap(overlap(block->depth, band), band_of_columns(block->shape, column, width));
            const bool wanted = column < band.end && column + width > band.first && depth.first < depth.end;
            const int k = wanted ? (depth.first - block->depth.first) / STEP * STEP : 0;
            multiply_strip((const float *)work->a[plane] + k, &work->b[plane][v / TILE_VECTORS][k * TILE_VECTORS],
                           wanted ? depth.end - block->depth.first - k : 0, &work->sums[plane][0][v],
                           row_needed_next(block, first_row, tile), rows, block->vectors - v);
            tile += wanted;
        }
}

NOT_INLINE void store_panel(const workspace *work, const product_block *block, int first_row, int rows, bool adding)
{
    const int columns = block->shape.columns, vectors = block->vectors, left = columns - block->first_column;
    global float2 *row = block->c + (size_t)first_row * columns + block->first_column;
    for (int r = 0; r < rows; r++, row += columns)
        for (int v = 0; v < vectors; v++) {
            const floatv reals = work->sums[0][r][v], imaginaries = work->sums[1][r][v];
            complexv z = { reals - imaginaries, work->sums[2][r][v] - reals - imaginaries };
            if (adding)
                z = complex_add(z, load_some_complex(row + v * LANES, left - v * LANES));
            store_some_complex(row + v * LANES, z, left - v * LANES);
        }
}

INLINE void multiply_block(workspace *work, const product_block *block, bool adding)
{
    const planes a_planes = { work->a[0][0], TILE_ROWS * PANEL_PITCH, TILE_VECTORS, PANEL_PITCH };
    const planes b_planes = { work->b[0][0], BLOCK_STRIPS * STRIP_PITCH, STRIP_PITCH, TILE_VECTORS };
    const int first = block->depth.first, depth = block->depth.end - first;
    pack(&b_planes, &block->b, first, depth, block->first_column, block->vectors);
    for (int row = 0; row < block->shape.rows; row += TILE_ROWS) {
        const int rows = overlap((span){ 0, TILE_ROWS }, (span){ 0, block->shape.rows - row }).end;
        pack(&a_planes, &block->a, row, TILE_ROWS, first, depth / LANES);
        multiply_panel(work, block, row, rows);
        store_panel(work, block, row, rows, adding);
    }
}

INLINE int divide_up(int count, int step)
{
    return (count + step - 1) / step;
}

/* Items are [matrix][block of columns]. Columns and depth are each cut into nearly equal blocks. */
kernel void multiply(product_shape shape, global const float2 *a, global const float2 *b, global float2 *c)
{
    const size_t matrix = get_global_id(1);
    const int vectors = divide_up(shape.columns, LANES), strips = divide_up(vectors, TILE_VECTORS);
    const int part = get_global_id(0), parts = get_global_size(0);
    const span across = overlap((span){ 0, vectors }, (span){ strips * part / parts * TILE_VECTORS,
                                                              strips * (part + 1) / parts * TILE_VECTORS });
    product_block block = {
        .shape = shape,
        .a = { a + (shape.a_first + matrix) * shape.rows * shape.depth, shape.rows, shape.depth, false },
        .b = { b + (shape.b_first + matrix) * shape.depth * shape.columns, shape.depth, shape.columns,
               shape.b_adjoint },
        .c = c + (shape.c_first + matrix) * shape.rows * shape.columns,
        .first_column = across.first * LANES,
        .vectors = across.end - across.first,
    };
    const span depth =
        overlap(band_of_rows(shape, 0, shape.rows), band_of_columns(shape, block.first_column, block.vectors * LANES));
    /* Even with no depth at all, one block runs and gives C its zeros. */
    const int deep = depth.end > depth.first ? divide_up(depth.end - depth.first, LANES) : 1;
    const int blocks = divide_up(deep, BLOCK_DEPTH / LANES);
    workspace work;
    for (int i = 0; i < blocks; i++) {
        block.depth = (span){ depth.first + deep * i / blocks * LANES, depth.first + deep * (i + 1) / blocks * LANES };
        multiply_block(&work, &block, i > 0);
    }
}
