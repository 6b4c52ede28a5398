#include "host/gemm_clblast.h"

#include "base/sizes.h"
#include "host/runtime.h"
#include "host/tuning.h"

#include <clblast_c.h>
#include <complex.h>
#include <stdlib.h>

bool clseis_clblast_reaches(const clseis_gemm_shape *shape)
{
    return clseis_product(shape->a_first + shape->batch, shape->rows * shape->depth) <= INT32_MAX &&
           clseis_product(shape->b_first + shape->batch, shape->depth * shape->columns) <= INT32_MAX &&
           clseis_product(shape->c_first + shape->batch, shape->rows * shape->columns) <= INT32_MAX;
}

void clseis_clblast_run(clseis_queue *queue, const clseis_gemm_shape *shape, const clseis_buffer *a,
                        const clseis_buffer *b, clseis_buffer *c)
{
    if (!a || !b || !c || !clseis_queue_works(queue)) {
        clseis_queue_check(queue, CL_INVALID_MEM_OBJECT, "multiplying"); /* a null one is from a failed queue */
        return;
    }
    const size_t rows = shape->rows, columns = shape->columns, depth = shape->depth;
    const bool b_adjoint = shape->kind == CLSEIS_A_BH;
    const cl_float2 one = { { 1, 0 } }, zero = { { 0, 0 } };
    clseis_runtime_lock();
    // clang-format off
    const CLBlastStatusCode code = CLBlastCgemmStridedBatched(CLBlastLayoutRowMajor, CLBlastTransposeNo,
        b_adjoint ? CLBlastTransposeConjugate : CLBlastTransposeNo, rows, columns, depth, one,
        a->handle, shape->a_first * rows * depth, depth, rows * depth,
        b->handle, shape->b_first * depth * columns, b_adjoint ? depth : columns, depth * columns, zero,
        c->handle, shape->c_first * rows * columns, columns, rows * columns,
        shape->batch, &queue->handle, NULL);
    // clang-format on
    clseis_runtime_unlock();
    clseis_queue_check(queue, code, "multiplying with CLBlast");
}

/* CLBlast's path for large matrices ignores the offsets of some operands and allocates copies of whole
 * batches. A threshold that no matrix reaches keeps it on its direct kernel, which does neither. */
static CLBlastStatusCode keep_to_direct_kernel(const clseis_device *device)
{
    const char *name = "XGEMM_MIN_INDIRECT_SIZE";
    const size_t side = 2000000; /* CLBlast cubes it in 64 bits */
    return CLBlastOverrideParameters(device->id, "GemmRoutine", CLBlastPrecisionComplexSingle, 1, &name, &side);
}

/* Without the setting clblast.tile, CLBlast keeps its own parameters for the device. */
static CLBlastStatusCode apply_tuning(const clseis_device *device)
{
    const size_t tile = clseis_tuning_get(device, "clblast.tile", 0, 8, 64);
    const size_t side = clseis_tuning_get(device, "clblast.group_side", 8, 4, 32);
    const size_t vector = clseis_tuning_get(device, "clblast.vector", 1, 1, 8);
    if (tile == 0 || tile % (side * vector) != 0)
        return CLBlastSuccess;
    const char *names[] = { "WGD", "MDIMCD", "NDIMCD", "MDIMAD", "NDIMBD", "VWMD", "VWND", "KWID", "PADA", "PADB" };
    const size_t values[] = { tile, side, side, side, side, vector, vector, 2, 1, 1 };
    return CLBlastOverrideParameters(device->id, "XgemmDirect", CLBlastPrecisionComplexSingle, CLSEIS_COUNT_OF(values),
                                     names, values);
}

/* Whole tiles and ragged ones, whatever the tile. Both factors are the one matrix. */
enum { TRIAL_SIDE = 67 };
typedef float complex trial_matrix[TRIAL_SIDE][TRIAL_SIDE];

size_t clseis_clblast_prepare_bytes(void)
{
    return 2 * sizeof(trial_matrix);
}

/* Small whole numbers, so that the product is exact in any order. */
static float complex trial_element(int row, int column, bool adjoint)
{
    const int i = adjoint ? column : row, j = adjoint ? row : column;
    const float complex value = (float)((3 * i + j * j) % 7 - 3) + I * (float)((i * j + 5 * j) % 11 - 5);
    return adjoint ? conjf(value) : value;
}

static bool is_trial_product(trial_matrix product, clseis_gemm_kind kind)
{
    for (int i = 0; i < TRIAL_SIDE; i++)
        for (int j = 0; j < TRIAL_SIDE; j++) {
            float complex sum = 0;
            for (int k = 0; k < TRIAL_SIDE; k++)
                sum += trial_element(i, k, false) * trial_element(k, j, kind == CLSEIS_A_BH);
            if (product[i][j] != sum)
                return false;
        }
    return true;
}

void clseis_clblast_prepare(clseis_queue *queue, clseis_gemm_kind kind)
{
    clseis_runtime_lock();
    clseis_queue_check(queue, keep_to_direct_kernel(queue->device), "setting up CLBlast");
    clseis_queue_check(queue, apply_tuning(queue->device), "tuning CLBlast");
    clseis_runtime_unlock();

    trial_matrix matrix;
    for (int i = 0; i < TRIAL_SIDE; i++)
        for (int j = 0; j < TRIAL_SIDE; j++)
            matrix[i][j] = trial_element(i, j, false);
    clseis_buffer *factor = clseis_buffer_create_from(queue, matrix, sizeof matrix);
    clseis_buffer *product = clseis_buffer_create(queue, sizeof matrix);
    const clseis_gemm_shape shape = {
        .kind = kind, .rows = TRIAL_SIDE, .columns = TRIAL_SIDE, .depth = TRIAL_SIDE, .batch = 1
    };
    clseis_clblast_run(queue, &shape, factor, factor, product);
    clseis_buffer_read(queue, product, 0, matrix, sizeof matrix);
    if (clseis_queue_finish(queue, NULL) == CLSEIS_OK && !is_trial_product(matrix, kind))
        clseis_queue_fail(queue, CLSEIS_DEVICE_FAILED,
                          "CLBlast gives wrong products on device %zu (%s); run 'clseis tune', or give "
                          "--tuning gemm.library=0",
                          queue->device->facts.number, queue->device->facts.name);
    clseis_buffer_release(&factor);
    clseis_buffer_release(&product);
}
