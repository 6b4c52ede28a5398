#include "base/options.h"
#include "base/sizes.h"
#include "base/words.h"
#include "support/harness.h"

#include <math.h>

typedef struct values {
    bool adapt;
    size_t batch, memory;
    double dip, delay;
    clseis_reals bin;
    clseis_range scan, window, lines;
    int rays;
    const char *output;
} values;

#define ROW(field, kind) .name = #field, .offset = offsetof(values, field), .type = kind

static const char *const rays[] = { "curved", "straight", "bent", NULL };
static const clseis_option table[] = {
    { ROW(adapt, CLSEIS_SWITCH) },
    { ROW(batch, CLSEIS_COUNT), .initial = "100", .min = 1, .max = 4096 },
    { ROW(memory, CLSEIS_BYTES) },
    { ROW(dip, CLSEIS_REAL), .argument = "DEGREES", .initial = "70", .min = 0, .max = 90 },
    { ROW(delay, CLSEIS_REAL) },
    { ROW(bin, CLSEIS_REALS), .min = 0.5, .max = 100, .min_count = 1, .max_count = 2 },
    { ROW(scan, CLSEIS_RANGE), .needs_step = true },
    { ROW(window, CLSEIS_RANGE) },
    { ROW(lines, CLSEIS_RANGE), .any_parts = true },
    { ROW(rays, CLSEIS_CHOICE), .choices = rays },
    { ROW(output, CLSEIS_OUTPUT_FILE) },
    { 0 },
};

static values parsed(const char *name, const char *text)
{
    values result;
    clseis_options_reset(table, &result);
    REQUIRE(clseis_option_parse(clseis_option_find(table, name), text, &result, &error));
    return result;
}

START_TEST(options_start_at_their_defaults_or_unset)
{
    const values start = parsed("adapt", "false");
    ck_assert(start.batch == 100 && start.dip == 70);
    ck_assert(isnan(start.delay) && start.rays == -1 && !start.output && !start.memory && !start.bin.count);
}

START_TEST(values_are_read_as_people_type_them)
{
    ck_assert(parsed("adapt", "True").adapt);
    ck_assert_uint_eq(parsed("batch", "1e3").batch, 1000);
    ck_assert_double_eq(parsed("delay", " -0.25 ").delay, -0.25);
    ck_assert_int_eq(parsed("rays", "Straight").rays, 1);
    ck_assert_uint_eq(parsed("memory", "64M").memory, 64U << 20);
    ck_assert_uint_eq(parsed("memory", "1.5 GiB").memory, 3U << 29);
    ck_assert_uint_eq(parsed("memory", "4096").memory, 4096);
    const clseis_reals bin = parsed("bin", "12.5, 25").bin;
    ck_assert(bin.count == 2 && bin.values[0] == 12.5 && bin.values[1] == 25);
}

START_TEST(a_range_keeps_its_last_value_despite_rounding)
{
    ck_assert_uint_eq(parsed("scan", "0.1:0.7:0.1").scan.count, 7);
    ck_assert_uint_eq(parsed("scan", "0:1050:100").scan.count, 11);
    ck_assert(parsed("lines", "105").lines.last == 105 && parsed("lines", "1:9:4").lines.count == 3);
    ck_assert_uint_eq(parsed("window", "1:2").window.count, 2);
}

static const struct {
    const char *name, *text, *message;
} refusals[] = {
    { "dip", "91", "--dip DEGREES takes a number from 0 to 90, not \"91\"" },
    { "dip", "7,5", "not \"7,5\"" },
    { "dip", "70deg", "not \"70deg\"" },
    { "delay", "nan", "takes a number, not" },
    { "delay", "1e999", "takes a number, not" },
    { "delay", "", "takes a number, not" },
    { "batch", "2.5", "a whole number from 1 to 4096" },
    { "batch", "-1", "a whole number from 1 to 4096" },
    { "memory", "64X", "such as 64M" },
    { "memory", "M", "such as 64M" },
    { "memory", "1e30G", "such as 64M" },
    { "bin", "1,2,3", "1 to 2 comma-separated numbers from 0.5 to 100" },
    { "bin", "1,", "comma-separated" },
    { "bin", "1,0", "comma-separated" },
    { "scan", "0:10", "FIRST:LAST:STEP" },
    { "scan", "0:0:0", "positive step" },
    { "scan", "10:0:1", "rising" },
    { "scan", "0:1e300:1e-300", "FIRST:LAST:STEP" },
    { "window", "0:1:1", "FIRST:LAST" },
    { "rays", "wavy", "curved, straight or bent" },
    { "adapt", "maybe", "true or false" },
    { "output", "", "a file name" },
};

START_TEST(a_refusal_names_the_option_its_limits_and_the_value)
{
    values kept = parsed("dip", "45");
    REQUIRE_REFUSAL(clseis_option_parse(clseis_option_find(table, refusals[_i].name), refusals[_i].text, &kept, &error),
                    CLSEIS_BAD_OPTION, refusals[_i].message);
    ck_assert(kept.dip == 45 && kept.batch == 100 && kept.bin.count == 0);
}

static clseis_guess guessed(const char *typed)
{
    static const char *const names[] = { "velocity", "velocity-scale", "max-dip", "bin", "batch" };
    clseis_guess guess = { .typed = typed };
    for (size_t i = 0; i < CLSEIS_COUNT_OF(names); i++)
        clseis_guess_offer(&guess, "--", names[i]);
    return guess;
}

START_TEST(only_a_near_name_is_suggested)
{
    ck_assert_str_eq(guessed("velocty").hint, "; did you mean --velocity?");
    ck_assert_str_eq(guessed("vel").hint, "; did you mean --velocity?");
    ck_assert_str_eq(guessed("MAX_DIP").hint, "; did you mean --max-dip?");
    ck_assert_str_eq(guessed("bacth").hint, "; did you mean --batch?");
    ck_assert_str_eq(guessed("colour").hint, "");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, options_start_at_their_defaults_or_unset);
    tcase_add_test(tests, values_are_read_as_people_type_them);
    tcase_add_test(tests, a_range_keeps_its_last_value_despite_rounding);
    tcase_add_loop_test(tests, a_refusal_names_the_option_its_limits_and_the_value, 0, CLSEIS_COUNT_OF(refusals));
    tcase_add_test(tests, only_a_near_name_is_suggested);
}
