#include "base/words.h"

#include "base/sizes.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 40 };

locale_t clseis_locale_enter(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void clseis_locale_leave(locale_t callers)
{
    freelocale(uselocale(callers));
}

double clseis_number_read(const char *text, char **end)
{
    const locale_t callers = clseis_locale_enter();
    const double number = strtod(text, end);
    clseis_locale_leave(callers);
    return number;
}

/* Letters to insert, delete, replace or swap with a neighbour, to turn `typed` into the lower-case `name`. */
static size_t edit_distance(const char *typed, const char *name)
{
    const size_t rows = strnlen(typed, LONGEST_NAME), columns = strnlen(name, LONGEST_NAME);
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = { { 0 } };
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t differs = tolower((unsigned char)typed[i - 1]) != name[j - 1];
            cost[i][j] = clseis_min(cost[i - 1][j - 1] + differs, clseis_min(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1])
                cost[i][j] = clseis_min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[rows][columns];
}

void clseis_guess_offer(clseis_guess *guess, const char *prefix, const char *name)
{
    const size_t length = strlen(guess->typed), farthest = clseis_max(1, length / 3);
    size_t distance = edit_distance(guess->typed, name);
    if (length >= 3 && strstr(name, guess->typed)) /* "vel" for "velocity", "dip" for "max-dip" */
        distance = clseis_min(distance, farthest);
    if (distance > farthest || (guess->hint[0] && distance >= guess->distance))
        return;
    guess->distance = distance;
    snprintf(guess->hint, sizeof guess->hint, "; did you mean %s%s?", prefix, name);
}
