#include "io/walk.h"

#include "base/sizes.h"

clseis_status clseis_source_walk(clseis_source *source, clseis_monitor *monitor, clseis_visitor *visit, void *user,
                                 clseis_error *error)
{
    clseis_header headers[64];
    const size_t total = clseis_source_trace_count(source);
    for (size_t first = 0; first < total; first += CLSEIS_COUNT_OF(headers)) {
        const size_t count = clseis_min(CLSEIS_COUNT_OF(headers), total - first);
        CLSEIS_TRY(clseis_progress(monitor, "reading headers", (double)first / (double)total, error));
        CLSEIS_TRY(clseis_source_read(source, first, count, headers, NULL, error));
        for (size_t i = 0; i < count; i++)
            if (headers[i].live)
                visit(user, first + i, &headers[i]);
    }
    return CLSEIS_OK;
}
