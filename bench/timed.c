/* Runs a command, and ends standard error with its seconds and peak KiB. A child's peak starts from its
 * parent's, so the parent has to be as small as this. */
#include "../src/base/clock.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "takes a command");
    const double start_s = clseis_clock_s();
    const pid_t child = fork();
    if (child == 0)
        execvp(argv[1], argv + 1);
    int status = 0;
    struct rusage usage;
    if (child <= 0 || wait4(child, &status, 0, &usage) < 0)
        err(EXIT_FAILURE, "%s", argv[1]);
    fprintf(stderr, "\n%.6f %ld\n", clseis_clock_s() - start_s, usage.ru_maxrss);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
