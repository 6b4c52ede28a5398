#include "base/parallel.h"

#include "base/sizes.h"

#include <pthread.h>
#include <sched.h>

enum { MAX_THREADS = 64 };

typedef struct shared_loop {
    clseis_piece *piece;
    void *context;
    pthread_mutex_t lock; /* guards the rest */
    size_t next, end;     /* a failure lowers `end` to its index */
    clseis_error failure;
} shared_loop;

static void *run_pieces(void *argument)
{
    shared_loop *loop = argument;
    pthread_mutex_lock(&loop->lock);
    while (loop->next < loop->end) {
        const size_t index = loop->next++;
        pthread_mutex_unlock(&loop->lock);
        clseis_error error = { 0 };
        error.status = loop->piece(loop->context, index, &error);
        pthread_mutex_lock(&loop->lock);
        if (error.status != CLSEIS_OK && index < loop->end) {
            loop->end = index;
            loop->failure = error;
        }
    }
    pthread_mutex_unlock(&loop->lock);
    return NULL;
}

static size_t usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

clseis_status clseis_parallel_for(size_t count, clseis_piece *piece, void *context, clseis_error *error)
{
    shared_loop loop = { .piece = piece, .context = context, .lock = PTHREAD_MUTEX_INITIALIZER, .end = count };
    const size_t wanted = clseis_min(clseis_min(count, usable_cores()), MAX_THREADS);
    pthread_t helpers[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, run_pieces, &loop) == 0)
        started++;
    run_pieces(&loop);
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
    pthread_mutex_destroy(&loop.lock);
    if (error && loop.failure.status != CLSEIS_OK)
        *error = loop.failure;
    return loop.failure.status;
}
