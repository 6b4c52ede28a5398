#include "signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static atomic_int caught;
static atomic_long caught_at_s;

static void on_signal(int number)
{
    const int saved_errno = errno;
    if (atomic_exchange(&caught, number) == 0)
        caught_at_s = time(NULL);
    else if (time(NULL) > caught_at_s + 1) /* `timeout` and launchers send one signal twice at once */
        _exit(128 + number);
    /* A job that waits on a pipe never asks its listener. The signal ends a wait that has begun; swapping the
     * pipes for descriptors that face the wrong way fails any that is about to begin. */
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDOUT_FILENO);
    errno = saved_errno;
}

void clseis_signals_catch(void)
{
    struct sigaction action = { .sa_handler = on_signal };
    sigfillset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* A closed pipe or a file size limit then fails the write, which has a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

int clseis_signal_caught(void)
{
    return caught;
}
