/* Opening and describing a source. */
#include "base/json.h"
#include "base/sizes.h"
#include "io/arrays.h"
#include "io/audit.h"
#include "io/digest.h"
#include "io/source_state.h"

#include <stdlib.h>
#include <string.h>

/* Further files are opened for each read, so that a survey of one file per shot stays within `ulimit -n`. */
enum { FILES_KEPT_OPEN = 32 };

static clseis_status create(const clseis_reading *reading, clseis_monitor *monitor, clseis_source **created,
                            clseis_error *error)
{
    clseis_source *source = *created = malloc(sizeof *source);
    if (!source)
        return clseis_fail_memory(error, "the input");
    *source = (clseis_source){
        .reading = *reading, .monitor = monitor, .lock = PTHREAD_MUTEX_INITIALIZER, .first_skipped = SIZE_MAX
    };
    if (reading->unit >= 0)
        source->layout.unit = reading->unit == 0 ? CLSEIS_METRES : CLSEIS_FEET;
    if (reading->geometry_path && !isnan(reading->cdp_spacing))
        return clseis_fail(error, CLSEIS_BAD_OPTION, "--geometry and --cdp-spacing both place the traces; give one");
    CLSEIS_TRY(clseis_word_map_parse(reading->header_words, &source->map, error));
    return reading->geometry_path ? clseis_geometry_read(reading->geometry_path, &source->geometry, error) : CLSEIS_OK;
}

clseis_status clseis_source_require_traces(const clseis_source *source, clseis_error *error)
{
    if (clseis_source_trace_count(source) == 0)
        return clseis_fail(error, CLSEIS_BAD_INPUT, "%s holds no traces", clseis_source_name(source));
    if (source->layout.dt_s > 0)
        return CLSEIS_OK;
    const clseis_trace_file *file = source->files;
    while (file && file->layout.dt_s > 0)
        file++;
    return clseis_fail(error, CLSEIS_BAD_INPUT, "%s: the sample interval is unknown, as %s; give --dt in seconds",
                       file ? file->input.name : clseis_source_name(source),
                       file ? file->interval_doubt : "it is given as 0");
}

/* Makes a file's layout the survey's, or checks that it agrees with those before it. */
static clseis_status join(clseis_source *source, const clseis_trace_file *file, bool is_first, clseis_error *error)
{
    clseis_layout *survey = &source->layout;
    const clseis_layout *own = &file->layout;
    if (!is_first && own->sample_count != survey->sample_count)
        return clseis_fail(
            error, CLSEIS_BAD_INPUT,
            "%s has %zu samples per trace, but the files before it have %zu; one survey needs one length",
            file->input.name, own->sample_count, survey->sample_count);
    if (!is_first && own->dt_s != survey->dt_s && own->dt_s > 0 && survey->dt_s > 0)
        return clseis_fail(
            error, CLSEIS_BAD_INPUT,
            "%s has a sample interval of %g s, but the files before it have %g s; resample it, or if only "
            "its headers are wrong, give --dt",
            file->input.name, own->dt_s, survey->dt_s);
    survey->sample_count = own->sample_count;
    survey->dt_s = is_first ? own->dt_s : fmin(own->dt_s, survey->dt_s);

    if (source->reading.unit >= 0 || own->unit == CLSEIS_UNIT_UNSTATED)
        return CLSEIS_OK;
    if (survey->unit != CLSEIS_UNIT_UNSTATED && survey->unit != own->unit)
        return clseis_fail(error, CLSEIS_BAD_INPUT,
                           "%s is in %s, unlike the files before it; if only its header is wrong, give --units",
                           file->input.name, own->unit == CLSEIS_FEET ? "feet" : "metres");
    survey->unit = own->unit;
    return CLSEIS_OK;
}

static clseis_status add_file(clseis_source *source, const char *path, bool seekable, bool needs_lengths,
                              clseis_error *error)
{
    const size_t before = clseis_source_trace_count(source);
    source->first_traces[source->file_count] = before;
    clseis_trace_file *file = &source->files[source->file_count++];
    CLSEIS_TRY(clseis_trace_file_open(path, &source->reading, &source->map, seekable, source->monitor, file, error));
    if (file->trace_count > 0 || before == 0)
        CLSEIS_TRY(join(source, file, before == 0, error));

    clseis_audit_samples(file, source->monitor);
    clseis_error doubt;
    if (clseis_audit_coordinates(file, source->monitor, &doubt) != CLSEIS_OK) {
        if (needs_lengths)
            return clseis_fail(error, CLSEIS_BAD_INPUT, "%s", doubt.message);
        clseis_warn(source->monitor, "%s", doubt.message);
    }
    clseis_input_set_aside(&file->input, source->file_count <= FILES_KEPT_OPEN);
    return CLSEIS_OK;
}

static clseis_status open_files(const char *const *paths, size_t path_count, const clseis_reading *reading,
                                clseis_access access, bool needs_lengths, clseis_monitor *monitor,
                                clseis_source **opened, clseis_error *error)
{
    clseis_source *source = NULL;
    clseis_status status = path_count > 0 ? create(reading, monitor, &source, error)
                                          : clseis_fail(error, CLSEIS_BAD_OPTION, "no input file is given");
    if (status == CLSEIS_OK) {
        source->files = calloc(path_count, sizeof *source->files);
        source->first_traces = calloc(path_count, sizeof *source->first_traces);
        if (!source->files || !source->first_traces)
            status = clseis_fail_memory(error, "the list of inputs");
    }
    for (size_t i = 0; status == CLSEIS_OK && i < path_count; i++)
        status = add_file(source, paths[i], access == CLSEIS_RANDOM || path_count > 1, needs_lengths, error);
    if (status == CLSEIS_OK && access == CLSEIS_RANDOM)
        status = clseis_source_require_traces(source, error);
    if (status != CLSEIS_OK)
        clseis_source_destroy(&source);
    *opened = source;
    return status;
}

clseis_status clseis_source_open(const char *const *paths, size_t path_count, const clseis_reading *reading,
                                 clseis_access access, clseis_monitor *monitor, clseis_source **source,
                                 clseis_error *error)
{
    return open_files(paths, path_count, reading, access, access == CLSEIS_RANDOM, monitor, source, error);
}

clseis_status clseis_source_open_path(const char *path, clseis_access access, clseis_monitor *monitor,
                                      clseis_source **source, clseis_error *error)
{
    return open_files(&path, 1, &CLSEIS_READING_DEFAULTS, access, false, monitor, source, error);
}

static clseis_status take_arrays(clseis_source *source, const clseis_traces *traces, clseis_error *error)
{
    CLSEIS_TRY(clseis_arrays_accept(traces, &source->arrays, error));
    if (!isnan(source->reading.start_s))
        source->arrays.start_s = source->reading.start_s;
    source->layout.sample_count = source->arrays.sample_count;
    source->layout.dt_s = isnan(source->reading.dt_s) ? source->arrays.dt_s : source->reading.dt_s;
    return clseis_source_require_traces(source, error);
}

clseis_status clseis_source_open_memory(const clseis_traces *traces, const clseis_reading *reading,
                                        clseis_monitor *monitor, clseis_source **source, clseis_error *error)
{
    clseis_status status = create(reading, monitor, source, error);
    if (status == CLSEIS_OK)
        status = take_arrays(*source, traces, error);
    if (status != CLSEIS_OK)
        clseis_source_destroy(source);
    return status;
}

void clseis_source_destroy(clseis_source **owner)
{
    clseis_source *source = *owner;
    if (!source)
        return;
    for (size_t i = 0; i < source->file_count; i++)
        clseis_input_close(&source->files[i].input);
    free(source->files);
    free(source->first_traces);
    free(source->skipped);
    clseis_geometry_destroy(&source->geometry);
    json_decref(source->identity);
    pthread_mutex_destroy(&source->lock);
    free(source);
    *owner = NULL;
}

const clseis_layout *clseis_source_layout(const clseis_source *source)
{
    return &source->layout;
}

size_t clseis_source_trace_count(const clseis_source *source)
{
    const size_t files = source->file_count;
    return files == 0 ? source->arrays.count : source->first_traces[files - 1] + source->files[files - 1].trace_count;
}

const char *clseis_source_name(const clseis_source *source)
{
    return source->file_count > 0 ? source->files->input.name : "the traces in memory";
}

const clseis_trace_file *clseis_source_file(const clseis_source *source, size_t index)
{
    return index < source->file_count ? &source->files[index] : NULL;
}

void clseis_source_skip_bad_traces(clseis_source *source)
{
    source->reading.skip_bad_traces = true;
}

void clseis_source_conclude(clseis_source *source)
{
    for (size_t i = 0; i < source->file_count; i++) {
        clseis_trace_file *file = &source->files[i];
        if (file->cut_bytes > 0)
            clseis_warn(source->monitor, "%s is cut or damaged: %zu bytes after its %zu whole traces were left out",
                        file->input.name, file->cut_bytes, file->trace_count);
        file->cut_bytes = 0;
    }
    if (source->skipped_count > 0)
        clseis_warn(source->monitor, "skipped %zu trace%s with NaN or infinite samples, first %s",
                    source->skipped_count, source->skipped_count == 1 ? "" : "s",
                    clseis_source_trace_name(source, source->first_skipped).text);
    source->skipped_count = 0;
}

static clseis_status identify(clseis_source *source, size_t index, json_t *inputs, clseis_error *error)
{
    clseis_input *input = source->file_count > 0 ? &source->files[index].input : NULL;
    clseis_digest digest = { "" };
    CLSEIS_TRY(input ? clseis_digest_input(input, source->monitor, &digest, error)
                     : clseis_digest_traces(&source->arrays, &digest, error));

    const uint64_t bytes = input ? input->size : source->arrays.count * source->arrays.sample_count * sizeof(float);
    json_t *entry = json_pack("{s:o, s:o?, s:s?}", "path", clseis_json_text(input ? input->name : CLSEIS_IN_MEMORY),
                              "bytes", bytes == CLSEIS_SIZE_UNKNOWN ? NULL : json_integer((json_int_t)bytes), "hash",
                              *digest.text ? digest.text : NULL);
    return json_array_append_new(inputs, entry) == 0 ? CLSEIS_OK : clseis_fail_memory(error, "the list of inputs");
}

clseis_status clseis_source_identify(clseis_source *source, json_t **inputs, clseis_error *error)
{
    if (!source->identity)
        source->identity = json_array();
    for (size_t i = json_array_size(source->identity); i < clseis_max(source->file_count, 1); i++)
        CLSEIS_TRY(identify(source, i, source->identity, error));
    *inputs = json_deep_copy(source->identity);
    return *inputs ? CLSEIS_OK : clseis_fail_memory(error, "the list of inputs");
}
