/* What both forms of the batched complex product are told; see host/gemm.h. */

typedef struct {
    int rows, columns, depth;
    int b_adjoint;
    int half_band, diagonal; /* a dense product has a band wider than any matrix */
    uint a_first, b_first, c_first;
} product_shape;

/* The indices from `first` up to but without `end`. */
typedef struct {
    int first, end;
} span;

static inline span overlap(span a, span b)
{
    return (span){ a.first > b.first ? a.first : b.first, a.end < b.end ? a.end : b.end };
}

/* Where `count` rows of A are not zero, and where those rows of C are wanted. */
static inline span band_of_rows(product_shape shape, int first, int count)
{
    return (span){ shape.diagonal + first - shape.half_band, shape.diagonal + first + count + shape.half_band };
}

/* Where `count` columns of B are not zero. */
static inline span band_of_columns(product_shape shape, int first, int count)
{
    return overlap((span){ 0, shape.depth }, (span){ first - shape.half_band, first + count + shape.half_band });
}
