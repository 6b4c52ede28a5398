#include "pstm/velocity/plane.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

void clseis_box_grow(clseis_box *box, clseis_point point)
{
    box->low = (clseis_point){ fmin(box->low.x, point.x), fmin(box->low.y, point.y) };
    box->high = (clseis_point){ fmax(box->high.x, point.x), fmax(box->high.y, point.y) };
}

clseis_box clseis_box_around(const clseis_point *points, size_t count)
{
    clseis_box box = { points[0], points[0] };
    for (size_t i = 1; i < count; i++)
        clseis_box_grow(&box, points[i]);
    return box;
}

static int compare_points(const void *left, const void *right)
{
    const clseis_point *a = left, *b = right;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

static bool turns_left(clseis_point a, clseis_point b, clseis_point c)
{
    return clseis_cross(clseis_point_from(a, b), clseis_point_from(a, c)) > 0;
}

/* Andrew's monotone chain: along the bottom, then back along the top. */
size_t clseis_hull_find(clseis_point *points, size_t count, clseis_point *hull)
{
    qsort(points, count, sizeof *points, compare_points);
    size_t size = 0, fixed = 1;
    for (size_t step = 0; step < 2 * count - 1; step++) {
        const clseis_point next = points[step < count ? step : 2 * count - 2 - step];
        if (step == count)
            fixed = size;
        while (size > fixed && !turns_left(hull[size - 2], hull[size - 1], next))
            size--;
        hull[size++] = next;
    }
    return size > 1 ? size - 1 : 1;
}

clseis_point clseis_hull_clamp(const clseis_point *hull, size_t count, clseis_point point)
{
    bool is_inside = count > 2;
    for (size_t i = 0, last = count - 1; is_inside && i < count; last = i++)
        is_inside = turns_left(hull[last], hull[i], point);
    if (is_inside)
        return point;

    clseis_point nearest = hull[0];
    double least = INFINITY;
    for (size_t i = 0, last = count - 1; i < count; last = i++) {
        const clseis_point edge = clseis_point_from(hull[last], hull[i]);
        const double along = clseis_dot(clseis_point_from(hull[last], point), edge) / clseis_dot(edge, edge);
        const clseis_point foot = clseis_point_along(hull[last], edge, fmin(fmax(along, 0), 1));
        const clseis_point gap = clseis_point_from(point, foot);
        if (clseis_dot(gap, gap) < least) {
            least = clseis_dot(gap, gap);
            nearest = foot;
        }
    }
    return nearest;
}

static double key_of(const clseis_node *node, bool by_y)
{
    return by_y ? node->at.y : node->at.x;
}

/* Hoare's selection. */
static void put_median_in_middle(clseis_node *nodes, size_t count, bool by_y)
{
    const ptrdiff_t middle = (ptrdiff_t)(count / 2);
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        const double pivot = key_of(&nodes[middle], by_y);
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (key_of(&nodes[left], by_y) < pivot)
                left++;
            while (key_of(&nodes[right], by_y) > pivot)
                right--;
            if (left <= right) {
                const clseis_node moved = nodes[left];
                nodes[left++] = nodes[right];
                nodes[right--] = moved;
            }
        }
        low = right < middle ? left : low;
        high = left > middle ? right : high;
    }
}

void clseis_tree_arrange(clseis_node *nodes, size_t count)
{
    if (count < 2)
        return;
    clseis_box box = { nodes[0].at, nodes[0].at };
    for (size_t i = 1; i < count; i++)
        clseis_box_grow(&box, nodes[i].at);
    const bool by_y = box.high.y - box.low.y > box.high.x - box.low.x;
    const size_t middle = count / 2;
    put_median_in_middle(nodes, count, by_y);
    nodes[middle].splits_y = by_y;
    clseis_tree_arrange(nodes, middle);
    clseis_tree_arrange(nodes + middle + 1, count - middle - 1);
}

typedef struct search {
    clseis_point point;
    double within;
    const clseis_node *nearest;
} search;

/* No node of this subtree is nearer than `gap` along each axis. */
static void descend(search *state, const clseis_node *nodes, size_t count, clseis_point gap)
{
    if (count == 0 || clseis_dot(gap, gap) >= state->within)
        return;
    const size_t middle = count / 2;
    const clseis_node *node = &nodes[middle];
    const clseis_point away = clseis_point_from(node->at, state->point);
    if (clseis_dot(away, away) < state->within) {
        state->within = clseis_dot(away, away);
        state->nearest = node;
    }
    const clseis_point far_gap =
        node->splits_y ? (clseis_point){ gap.x, away.y } : (clseis_point){ away.x, gap.y };
    if ((node->splits_y ? away.y : away.x) < 0) {
        descend(state, nodes, middle, gap);
        descend(state, node + 1, count - middle - 1, far_gap);
    } else {
        descend(state, node + 1, count - middle - 1, gap);
        descend(state, nodes, middle, far_gap);
    }
}

static double outside(double value, double low, double high)
{
    return value < low ? low - value : value > high ? value - high : 0;
}

const clseis_node *clseis_tree_nearest(const clseis_node *nodes, size_t count, clseis_box box,
                                       clseis_point point, double within)
{
    search state = { point, within, NULL };
    descend(
        &state, nodes, count,
        (clseis_point){ outside(point.x, box.low.x, box.high.x), outside(point.y, box.low.y, box.high.y) });
    return state.nearest;
}
