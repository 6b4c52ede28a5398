#include "products.h"

#include "baseline.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static size_t n, bytes_moved;
static cl_command_queue queue;
static cl_kernel kernel; /* null for the plain loop */
static cl_mem matrices[3];

static void require(cl_int code)
{
    if (code != CL_SUCCESS)
        errx(EXIT_FAILURE, "OpenCL error %d", code);
}

static cl_device_id find_device(void)
{
    enum { MAX_PLATFORMS = 16 };
    const cl_device_type types[] = { CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL };
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    cl_device_id device = NULL;
    require(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
    for (size_t type = 0; type < 2; type++)
        for (size_t i = 0; i < count && i < MAX_PLATFORMS; i++)
            if (clGetDeviceIDs(platforms[i], types[type], 1, &device, NULL) == CL_SUCCESS)
                return device;
    errx(EXIT_FAILURE, "no OpenCL device");
}

void products_prepare(const char *strategy, size_t side)
{
    n = side;
    if (strcmp(strategy, "plain") == 0)
        return;
    static char source[8192];
    FILE *file = fopen(KERNEL_FILE, "r");
    if (!file || fread(source, 1, sizeof source - 1, file) == 0 || fclose(file) != 0)
        err(EXIT_FAILURE, "%s", KERNEL_FILE);

    /* A failure here leaves a null object, which the first checked call reports. */
    cl_device_id device = find_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){ source }, NULL, NULL);
    require(clBuildProgram(program, 1, &device, "", NULL, NULL));
    queue = clCreateCommandQueue(context, device, 0, NULL);
    kernel = clCreateKernel(program, strategy, NULL);
    for (cl_uint i = 0; i < 3; i++) {
        matrices[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, n * n * sizeof(cl_float2), NULL, NULL);
        require(clSetKernelArg(kernel, i, sizeof(cl_mem), &matrices[i]));
    }
    require(clSetKernelArg(kernel, 3, sizeof(cl_int), &(cl_int){ (cl_int)n }));
}

static void multiply_on_device(const float complex *a, const float complex *b, bool adjoint, float complex *c)
{
    const size_t bytes = n * n * sizeof *c, side = (n + 15) / 16 * 16;
    require(clSetKernelArg(kernel, 4, sizeof(cl_int), &(cl_int){ adjoint }));
    require(clEnqueueWriteBuffer(queue, matrices[0], CL_FALSE, 0, bytes, a, 0, NULL, NULL));
    require(clEnqueueWriteBuffer(queue, matrices[1], CL_FALSE, 0, bytes, b, 0, NULL, NULL));
    require(
        clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){ side, side }, (size_t[]){ 16, 16 }, 0, NULL, NULL));
    require(clEnqueueReadBuffer(queue, matrices[2], CL_TRUE, 0, bytes, c, 0, NULL, NULL));
    bytes_moved += 3 * bytes;
}

/* In the order that runs along memory, for either kind. */
static void multiply_plainly(const float complex *restrict a, const float complex *restrict b, bool adjoint,
                             float complex *restrict c)
{
    memset(c, 0, n * n * sizeof *c);
    for (size_t i = 0; i < n; i++)
        if (adjoint)
            for (size_t j = 0; j < n; j++)
                for (size_t k = 0; k < n; k++)
                    c[i * n + j] += a[i * n + k] * conjf(b[j * n + k]);
        else
            for (size_t k = 0; k < n; k++)
                for (size_t j = 0; j < n; j++)
                    c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void products_multiply(const float complex *a, const float complex *b, bool adjoint, float complex *c)
{
    (kernel ? multiply_on_device : multiply_plainly)(a, b, adjoint, c);
}

size_t products_take_bytes(void)
{
    const size_t bytes = bytes_moved;
    bytes_moved = 0;
    return bytes;
}
