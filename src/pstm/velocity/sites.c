/* A point's natural neighbours are the sites whose bisectors bound its Voronoi cell. Each weighs the length
 * of its edge over its distance. The cell is cut from a square, so nothing needs a triangulation. */
#include "pstm/velocity/sites.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct clseis_sites {
    size_t count, hull_count;
    clseis_node *tree;
    clseis_point *hull;
    clseis_box box;
    double spacing; /* typical */
};

/* The square's half side, in spacings. It must end somewhere: along a border that rounding has left slightly
 * crooked, far sites would otherwise outweigh the near ones. */
static const double reach_in_spacings = 32;

static double length_of(clseis_point vector)
{
    return sqrt(clseis_dot(vector, vector));
}

static double typical_spacing(const clseis_sites *sites)
{
    double area = 0, perimeter = 0;
    for (size_t i = 0, last = sites->hull_count - 1; i < sites->hull_count; last = i++) {
        const clseis_point edge = clseis_point_from(sites->hull[last], sites->hull[i]);
        area += clseis_cross(clseis_point_from(sites->hull[0], sites->hull[last]), edge) / 2;
        perimeter += length_of(edge);
    }
    return fmax(sqrt(fabs(area) / (double)sites->count), perimeter / (double)sites->count);
}

clseis_status clseis_sites_create(const clseis_point *points, size_t count, clseis_sites **out,
                                  clseis_error *error)
{
    clseis_sites *sites = *out = calloc(1, sizeof *sites);
    if (sites) {
        sites->tree = calloc(count, sizeof *sites->tree);
        sites->hull = calloc(count, 3 * sizeof *sites->hull); /* the last third is for sorting */
    }
    if (!sites || !sites->tree || !sites->hull) {
        clseis_sites_destroy(out);
        return clseis_fail_memory(error, "the locations of the velocity functions");
    }
    sites->count = count;
    sites->box = clseis_box_around(points, count);
    for (size_t i = 0; i < count; i++)
        sites->tree[i] = (clseis_node){ .at = points[i], .index = (uint32_t)i };
    clseis_tree_arrange(sites->tree, count);
    sites->hull_count =
        clseis_hull_find(memcpy(sites->hull + 2 * count, points, count * sizeof *points), count, sites->hull);
    sites->spacing = typical_spacing(sites);
    return CLSEIS_OK;
}

void clseis_sites_destroy(clseis_sites **sites)
{
    if (!*sites)
        return;
    free((*sites)->tree);
    free((*sites)->hull);
    free(*sites);
    *sites = NULL;
}

typedef struct corner {
    clseis_point at;           /* from the cell's centre */
    const clseis_node *beyond; /* the site across the edge that starts here; null on the square */
    bool is_final;
} corner;

typedef struct cell {
    clseis_point centre;
    size_t count;
    corner corners[2 * CLSEIS_MAX_SHARES]; /* a cut adds one corner, or with rounding at most one for each */
} cell;

/* Keeps what is nearer to the centre than to `site`. */
static void cut(cell *shape, const clseis_node *site)
{
    const clseis_point normal = clseis_point_from(shape->centre, site->at);
    const double limit = clseis_dot(normal, normal) / 2;
    corner kept[2 * CLSEIS_MAX_SHARES];
    size_t count = 0;
    for (size_t i = 0, last = shape->count - 1; i < shape->count; last = i++) {
        const corner *from = &shape->corners[last], *to = &shape->corners[i];
        const double from_past = clseis_dot(from->at, normal) - limit,
                     to_past = clseis_dot(to->at, normal) - limit;
        if (from_past <= 0)
            kept[count++] = *from;
        if ((from_past <= 0) != (to_past <= 0))
            kept[count++] = (corner){
                .at = clseis_point_along(from->at, clseis_point_from(from->at, to->at),
                                         from_past / (from_past - to_past)),
                .beyond = from_past <= 0 ? site : from->beyond,
            };
    }
    memcpy(shape->corners, kept, count * sizeof *kept);
    shape->count = count;
}

/* The cell is whole once no corner is nearer to a site than to the centre. */
static void carve(const clseis_sites *sites, cell *shape)
{
    size_t cuts = 0;
    for (size_t i = 0; i < shape->count && shape->count < CLSEIS_MAX_SHARES && cuts < 256;) {
        corner *next = &shape->corners[i++];
        if (next->is_final)
            continue;
        next->is_final = true;
        const clseis_node *nearer = clseis_tree_nearest(sites->tree, sites->count, sites->box,
                                                        clseis_point_along(shape->centre, next->at, 1),
                                                        clseis_dot(next->at, next->at) * (1 - 1e-10));
        if (nearer) {
            cut(shape, nearer);
            cuts++;
            i = 0;
        }
    }
}

static size_t weigh(const cell *shape, clseis_share *shares)
{
    size_t count = 0;
    double total = 0;
    for (size_t i = 0, last = shape->count - 1; i < shape->count && count < CLSEIS_MAX_SHARES; last = i++) {
        const corner *from = &shape->corners[last];
        if (!from->beyond)
            continue;
        const double weight = length_of(clseis_point_from(from->at, shape->corners[i].at)) /
                              length_of(clseis_point_from(shape->centre, from->beyond->at));
        if (weight > 1e-9) {
            shares[count++] = (clseis_share){ from->beyond->index, (float)weight };
            total += weight;
        }
    }
    for (size_t i = 0; i < count; i++)
        shares[i].weight = (float)(shares[i].weight / total);
    return count;
}

size_t clseis_sites_share(const clseis_sites *sites, clseis_point at, clseis_share *shares)
{
    cell shape; /* not zeroed: this runs for every bin */
    shape.centre = clseis_hull_clamp(sites->hull, sites->hull_count, at);
    const clseis_node *nearest =
        clseis_tree_nearest(sites->tree, sites->count, sites->box, shape.centre, INFINITY);
    const double distance = length_of(clseis_point_from(shape.centre, nearest->at));
    shares[0] = (clseis_share){ nearest->index, 1 };
    if (distance <= 1e-6 * sites->spacing)
        return 1;

    const double reach = sites->hull_count > 2
                             ? reach_in_spacings * (sites->spacing + distance)
                             : length_of(clseis_point_from(sites->box.low, sites->box.high));
    shape.count = 4;
    for (size_t i = 0; i < 4; i++)
        shape.corners[i] = (corner){ .at = { i == 1 || i == 2 ? reach : -reach, i >= 2 ? reach : -reach } };
    cut(&shape, nearest);
    carve(sites, &shape);
    const size_t count = weigh(&shape, shares);
    return count > 0 ? count : 1;
}
