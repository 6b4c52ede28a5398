/* Builds each program once per device: from the cache if it is there, and else from source. */
#include "host/opencl.h"
#include "host/program_cache.h"
#include "host/sources.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef struct clseis_program {
    struct clseis_program *next;
    uint64_t key;
    cl_program handle;
} clseis_program;

static uint64_t key_of(const clseis_device_facts *facts, const char *text, const char *flags)
{
    const char *const parts[] = { text, flags, facts->name, facts->platform, facts->driver };
    uint64_t key = 0;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        key = XXH3_64bits_withSeed(parts[i], strlen(parts[i]), key);
    return key;
}

static cl_program build_from_cache(const clseis_device *device, uint64_t key, const char *flags)
{
    size_t bytes = 0;
    unsigned char *binary = clseis_program_cache_load(key, &bytes);
    if (!binary)
        return NULL;
    cl_program handle = clCreateProgramWithBinary(device->context, 1, &device->id, &bytes,
                                                  &(const unsigned char *){ binary }, NULL, NULL);
    free(binary);
    if (handle && clBuildProgram(handle, 1, &device->id, flags, NULL, NULL) != CL_SUCCESS) {
        clReleaseProgram(handle);
        handle = NULL;
    }
    return handle;
}

static void store_in_cache(cl_program handle, uint64_t key)
{
    size_t bytes = 0;
    clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL);
    unsigned char *binary = bytes ? malloc(bytes) : NULL;
    if (binary && clGetProgramInfo(handle, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS)
        clseis_program_cache_store(key, binary, bytes);
    free(binary);
}

static clseis_status fail_with_log(const clseis_device *device, cl_program handle, const char *file, cl_int code,
                                   clseis_error *error)
{
    size_t bytes = 0;
    clGetProgramBuildInfo(handle, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log)
        clGetProgramBuildInfo(handle, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    clseis_error_set(error, CLSEIS_DEVICE_FAILED, "device %zu (%s) cannot build cl/%s (OpenCL error %d):\n%s",
                     device->facts.number, device->facts.name, file, code, log ? log : "");
    free(log);
    return CLSEIS_DEVICE_FAILED;
}

static clseis_status build_from_source(const clseis_device *device, const char *file, const char *text,
                                       const char *flags, cl_program *handle, clseis_error *error)
{
    cl_int code = CL_SUCCESS;
    *handle = clCreateProgramWithSource(device->context, 1, &text, NULL, &code);
    CLSEIS_TRY(clseis_device_check(device, code, "reading a kernel", error));
    code = clBuildProgram(*handle, 1, &device->id, flags, NULL, NULL);
    if (code == CL_SUCCESS)
        return CLSEIS_OK;
    const clseis_status status = fail_with_log(device, *handle, file, code, error);
    clReleaseProgram(*handle);
    return status;
}

static clseis_status find_or_build(clseis_device *device, const char *file, const char *text, const char *flags,
                                   cl_program *handle, clseis_error *error)
{
    const uint64_t key = key_of(&device->facts, text, flags);
    for (const clseis_program *program = device->programs; program; program = program->next)
        if (program->key == key) {
            *handle = program->handle;
            return CLSEIS_OK;
        }

    *handle = build_from_cache(device, key, flags);
    if (!*handle) {
        CLSEIS_TRY(build_from_source(device, file, text, flags, handle, error));
        store_in_cache(*handle, key);
    }
    clseis_program *program = malloc(sizeof *program);
    if (!program) {
        clReleaseProgram(*handle);
        return clseis_fail_memory(error, "a program");
    }
    *program = (clseis_program){ .next = device->programs, .key = key, .handle = *handle };
    device->programs = program;
    return CLSEIS_OK;
}

clseis_status clseis_program_get(clseis_device *device, const char *file, const char *defines, cl_program *program,
                                 clseis_error *error)
{
    /* -w, since PoCL prints its warnings. Denormals are far below any signal, and slow on CPUs. */
    char flags[1024];
    snprintf(flags, sizeof flags, "-cl-std=CL1.2 -w -cl-denorms-are-zero -DLANES=%zu %s",
             device->facts.form == CLSEIS_FORM_CPU ? device->facts.lanes : 1, defines);
    char *text = clseis_kernel_text(file);
    if (!text)
        return clseis_fail(error, CLSEIS_DEVICE_FAILED, "cl/%s, or a file that it includes, is not in this build",
                           file);

    pthread_mutex_lock(&device->lock);
    const clseis_status status = find_or_build(device, file, text, flags, program, error);
    pthread_mutex_unlock(&device->lock);
    free(text);
    return status;
}

void clseis_programs_release(clseis_device *device)
{
    while (device->programs) {
        clseis_program *program = device->programs;
        device->programs = program->next;
        clReleaseProgram(program->handle);
        free(program);
    }
}
