#include "pstm/velocity/frame.h"

#include <math.h>
#include <stdio.h>

/* Locations this far off the grid, as a share of the larger of the two, count as touching it, and as missing
 * it. */
static const double touching = 0.05, missing = 1;

static clseis_point key_of(clseis_locator key, const clseis_place *place)
{
    if (key == CLSEIS_BY_COORDINATES)
        return (clseis_point){ place->x, place->y };
    if (key == CLSEIS_BY_LINES)
        return (clseis_point){ place->inline_number, place->crossline_number };
    return (clseis_point){ place->cdp, 0 };
}

clseis_point clseis_frame_point(const clseis_frame *frame, const clseis_place *place)
{
    clseis_point key = clseis_point_from(frame->origin, key_of(frame->key, place));
    if (frame->cdps_per_line != 0) {
        key.y = round(key.x / frame->cdps_per_line);
        key.x -= key.y * frame->cdps_per_line;
    }
    return (clseis_point){ clseis_dot(frame->axes[0], key), clseis_dot(frame->axes[1], key) };
}

/* The mean change of a key from bin to bin along an axis. */
static clseis_point step_along(const clseis_places *places, size_t axis, clseis_locator key)
{
    const size_t steps = places->size[axis] - 1;
    const clseis_place *last = &places->items[axis == 0 ? steps : steps * places->size[0]];
    const clseis_point change = clseis_point_from(key_of(key, places->items), key_of(key, last));
    return clseis_point_along((clseis_point){ 0, 0 }, change, steps ? 1 / (double)steps : 0);
}

static double bin_length(const clseis_places *places, size_t axis)
{
    const clseis_point step = step_along(places, axis, CLSEIS_BY_COORDINATES);
    return hypot(step.x, step.y);
}

/* In 3-D, CDP numbers count along one line after another, and the grid may be only a part of those lines. */
static bool unroll_cdps(const clseis_places *places, clseis_frame *frame)
{
    const double steps[2] = { step_along(places, 0, CLSEIS_BY_CDP).x,
                              step_along(places, 1, CLSEIS_BY_CDP).x };
    for (size_t i = 0; i < places->size[0] * places->size[1]; i++) {
        const size_t row = i / places->size[0], column = i % places->size[0];
        if (fabs(places->items[0].cdp + (double)column * steps[0] + (double)row * steps[1] -
                 places->items[i].cdp) > 0.5)
            return false;
    }
    const size_t fast = fabs(steps[1]) < fabs(steps[0]);
    frame->origin.x += steps[fast] * (double)(places->size[fast] - 1) / 2;
    frame->cdps_per_line = steps[!fast];
    frame->axes[0].x = bin_length(places, fast) / steps[fast];
    frame->axes[1].y = bin_length(places, !fast);
    return steps[fast] != 0;
}

/* The axes follow the grid's and measure lengths, so that turning or renumbering a survey changes nothing. */
static bool make_frame(const clseis_places *places, clseis_locator key, clseis_frame *frame)
{
    *frame = (clseis_frame){ key, key_of(key, places->items), { { 1, 0 }, { 0, 1 } }, 0 };
    const clseis_point first = step_along(places, 0, key), second = step_along(places, 1, key);
    if (key == CLSEIS_BY_CDP)
        return places->size[0] == 1 || places->size[1] == 1 || unroll_cdps(places, frame);

    const double determinant = clseis_cross(first, second), length = hypot(first.x, first.y);
    if (determinant != 0) {
        const double scales[2] = { bin_length(places, 0) / determinant, bin_length(places, 1) / determinant };
        frame->axes[0] = (clseis_point){ second.y * scales[0], -second.x * scales[0] };
        frame->axes[1] = (clseis_point){ -first.y * scales[1], first.x * scales[1] };
    } else if (length > 0) {
        frame->axes[0] = (clseis_point){ first.x / length, first.y / length };
        frame->axes[1] = (clseis_point){ -first.y / length, first.x / length };
    }
    return true;
}

static clseis_box extent(const clseis_frame *frame, const clseis_place *items, size_t count)
{
    const clseis_point first = clseis_frame_point(frame, items);
    clseis_box box = { first, first };
    for (size_t i = 1; i < count; i++)
        clseis_box_grow(&box, clseis_frame_point(frame, &items[i]));
    return box;
}

static double diagonal(clseis_box box)
{
    return hypot(box.high.x - box.low.x, box.high.y - box.low.y);
}

typedef struct candidate {
    clseis_frame frame;
    double gap;      /* between the locations and the grid, as a share of the larger */
    double likeness; /* the smaller over the larger; 0 if the key does not tell the locations apart */
} candidate;

static candidate try_key(const clseis_locations *locations, const clseis_places *places, clseis_locator key)
{
    candidate tried = { .gap = INFINITY };
    const bool fits = make_frame(places, key, &tried.frame);
    const clseis_box file = extent(&tried.frame, locations->items, locations->count);
    const clseis_box grid = extent(&tried.frame, places->items, places->size[0] * places->size[1]);
    const double larger = fmax(diagonal(file), diagonal(grid));
    if (diagonal(file) == 0)
        return tried;
    tried.likeness = fmax(fmin(diagonal(file), diagonal(grid)) / larger, 1e-9);
    if (fits)
        tried.gap = hypot(fmax(0, fmax(file.low.x - grid.high.x, grid.low.x - file.high.x)),
                          fmax(0, fmax(file.low.y - grid.high.y, grid.low.y - file.high.y))) /
                    larger;
    return tried;
}

static bool is_better(const candidate *tried, const candidate *best, bool pair_is_unnamed)
{
    if (tried->likeness == 0 || best->likeness == 0)
        return tried->likeness > 0;
    if (best->gap > touching)
        return tried->gap < best->gap;
    return pair_is_unnamed && tried->gap <= touching && tried->likeness > best->likeness;
}

typedef struct range_text {
    char text[160];
} range_text;

static range_text range_in_words(clseis_locator key, const clseis_place *items, size_t count)
{
    const clseis_frame plain = { .key = key, .axes = { { 1, 0 }, { 0, 1 } } };
    const clseis_box box = extent(&plain, items, count);
    range_text words;
    if (key == CLSEIS_BY_CDP)
        snprintf(words.text, sizeof words.text, "CDP %.10g to %.10g", box.low.x, box.high.x);
    else
        snprintf(words.text, sizeof words.text, "%s %.8g to %.8g, %s %.8g to %.8g",
                 key == CLSEIS_BY_LINES ? "inline" : "x", box.low.x, box.high.x,
                 key == CLSEIS_BY_LINES ? "crossline" : "y", box.low.y, box.high.y);
    return words;
}

static clseis_status report(const clseis_locations *locations, const clseis_places *places,
                            const candidate *best, clseis_monitor *monitor, clseis_error *error)
{
    const char *path = locations->path, *quantity = locations->quantity;
    const range_text file = range_in_words(best->frame.key, locations->items, locations->count);
    const range_text grid = range_in_words(best->frame.key, places->items, places->size[0] * places->size[1]);
    if (isinf(best->gap))
        return clseis_fail(error, CLSEIS_BAD_INPUT,
                           "%s gives %s by CDP, but the CDP numbers of this 3-D grid follow no rule; give it "
                           "by inline and crossline, or by x and y",
                           path, quantity);
    if (best->gap > missing)
        return clseis_fail(error, CLSEIS_BAD_INPUT,
                           "%s gives %s at %s, far from the image at %s; use the image's numbers or "
                           "coordinates, or check what a table's columns hold (--%s-columns)",
                           path, quantity, file.text, grid.text, quantity);
    if (best->gap > touching)
        clseis_warn(monitor, "%s gives %s at %s, outside the image at %s; the nearest functions are used",
                    path, quantity, file.text, grid.text);
    else
        clseis_note(monitor, "%s: interpolated from %s to the image at %s", path, file.text, grid.text);
    return CLSEIS_OK;
}

clseis_status clseis_frame_choose(const clseis_locations *locations, const clseis_places *places,
                                  clseis_monitor *monitor, clseis_frame *frame, clseis_error *error)
{
    candidate best = { .frame.key = CLSEIS_BY_NOTHING };
    size_t touching_count = 0;
    for (clseis_locator key = 0; key < CLSEIS_BY_NOTHING; key++) {
        const candidate tried = try_key(locations, places, key);
        touching_count += tried.gap <= touching;
        if (is_better(&tried, &best, locations->pair_is_unnamed))
            best = tried;
    }
    *frame = best.frame;
    if (locations->pair_is_unnamed && touching_count > 1)
        clseis_warn(monitor,
                    "%s: its locations fit the image both as x, y and as inline, crossline, and are taken as "
                    "the %s; a table can say which with --%s-columns",
                    locations->path, frame->key == CLSEIS_BY_LINES ? "latter" : "former",
                    locations->quantity);
    return frame->key == CLSEIS_BY_NOTHING ? CLSEIS_OK : report(locations, places, &best, monitor, error);
}
