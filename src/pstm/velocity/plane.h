/* Plane geometry: points, their convex hull, and the nearest of many. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct clseis_point {
    double x, y;
} clseis_point;

static inline clseis_point clseis_point_from(clseis_point origin, clseis_point to)
{
    return (clseis_point){ to.x - origin.x, to.y - origin.y };
}

static inline clseis_point clseis_point_along(clseis_point from, clseis_point step, double steps)
{
    return (clseis_point){ from.x + steps * step.x, from.y + steps * step.y };
}

static inline double clseis_dot(clseis_point a, clseis_point b)
{
    return a.x * b.x + a.y * b.y;
}

static inline double clseis_cross(clseis_point a, clseis_point b)
{
    return a.x * b.y - a.y * b.x;
}

typedef struct clseis_box {
    clseis_point low, high;
} clseis_box;

clseis_box clseis_box_around(const clseis_point *points, size_t count);
void clseis_box_grow(clseis_box *box, clseis_point point);

/* The corners of the hull, anticlockwise, and how many. Sorts `points`. `hull` has room for 2 count. */
size_t clseis_hull_find(clseis_point *points, size_t count, clseis_point *hull);

/* `point` if it is inside the hull, or else the nearest point of its border. */
clseis_point clseis_hull_clamp(const clseis_point *hull, size_t count, clseis_point point);

/* A k-d tree is an array whose middle node splits the rest, and so on in each half. */
typedef struct clseis_node {
    clseis_point at;
    uint32_t index; /* the caller's */
    uint32_t splits_y;
} clseis_node;

void clseis_tree_arrange(clseis_node *nodes, size_t count);

/* The node nearest to `point`, if any is at a squared distance under `within`; or null. `box` holds the
 * nodes. */
const clseis_node *clseis_tree_nearest(const clseis_node *nodes, size_t count, clseis_box box,
                                       clseis_point point, double within);
