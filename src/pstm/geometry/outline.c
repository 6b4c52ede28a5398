#include "pstm/geometry/outline.h"

#include "base/sizes.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_POINTS = 1024 };

/* The hull so far, followed by points that are not yet part of it. */
typedef struct outline {
    clseis_point *points; /* 3 capacity: the rest is room to work in */
    size_t count, capacity;
} outline;

static int compare_points(const void *a, const void *b)
{
    const clseis_point difference = *(const clseis_point *)a - *(const clseis_point *)b;
    const double order = creal(difference) != 0 ? creal(difference) : cimag(difference);
    return (order > 0) - (order < 0);
}

/* Andrew's monotone chain: along the bottom from left to right, then back along the top. */
static void reduce_to_hull(outline *shape)
{
    if (shape->count < 3)
        return;
    qsort(shape->points, shape->count, sizeof *shape->points, compare_points);
    clseis_point *hull = shape->points + shape->capacity;
    size_t size = 0;
    for (int side = 0; side < 2; side++) {
        const size_t start = size;
        for (size_t i = 0; i < shape->count; i++) {
            const clseis_point next = shape->points[side == 0 ? i : shape->count - 1 - i];
            while (size >= start + 2 &&
                   clseis_point_cross(hull[size - 1] - hull[size - 2], next - hull[size - 2]) <= 0)
                size--;
            hull[size++] = next;
        }
        size--; /* the other side starts with it */
    }
    shape->count = clseis_min(size, shape->count);
    memcpy(shape->points, hull, shape->count * sizeof *hull);
}

static bool add_point(outline *shape, clseis_point point)
{
    if (shape->count == shape->capacity) {
        reduce_to_hull(shape);
        const size_t capacity = 2 * shape->count + BLOCK_POINTS;
        clseis_point *points = realloc(shape->points, 3 * capacity * sizeof *points);
        if (!points)
            return false;
        shape->points = points;
        shape->capacity = capacity;
    }
    shape->points[shape->count++] = point;
    return true;
}

static double enclosing_area(const outline *shape, clseis_point direction)
{
    clseis_box box = CLSEIS_EMPTY_BOX;
    for (size_t i = 0; i < shape->count; i++)
        clseis_box_add(&box, (shape->points[i] - shape->points[0]) * conj(direction));
    return clseis_interval_length(box.x) * clseis_interval_length(box.y);
}

static void rank_edges(const outline *shape, clseis_directions *directions)
{
    double areas[CLSEIS_MAX_DIRECTIONS];
    for (size_t edge = 0; edge < shape->count; edge++) {
        const clseis_point direction =
            clseis_point_direction(shape->points[(edge + 1) % shape->count] - shape->points[edge]);
        const double area = enclosing_area(shape, direction);
        size_t rank = directions->count;
        directions->count = clseis_min(rank + 1, CLSEIS_MAX_DIRECTIONS);
        for (; rank > 0 && areas[rank - 1] > area; rank--) {
            if (rank < CLSEIS_MAX_DIRECTIONS) {
                areas[rank] = areas[rank - 1];
                directions->items[rank] = directions->items[rank - 1];
            }
        }
        if (rank < CLSEIS_MAX_DIRECTIONS) {
            areas[rank] = area;
            directions->items[rank] = direction;
        }
    }
}

clseis_status clseis_outline_directions(const clseis_survey *survey, clseis_directions *directions,
                                        clseis_error *error)
{
    outline shape = { 0 };
    bool allocated = true;
    CLSEIS_FOR_EACH_TRACE (trace, survey)
        allocated = allocated && add_point(&shape, trace.midpoint);
    *directions = (clseis_directions){ 0 };
    if (allocated) {
        reduce_to_hull(&shape);
        rank_edges(&shape, directions);
    }
    free(shape.points);
    return allocated ? CLSEIS_OK : clseis_fail_memory(error, "the survey's outline");
}
