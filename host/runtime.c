#include "host/runtime.h"

#include <clblast_c.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t clfft_users;
static bool clfft_is_set_up;

void clseis_runtime_lock(void)
{
    pthread_mutex_lock(&lock);
}

void clseis_runtime_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

clfftStatus clseis_runtime_join_clfft(void)
{
    clfft_users++;
    if (clfft_is_set_up)
        return CLFFT_SUCCESS;
    clfft_is_set_up = true;
    /* The header's clfftInitSetupData does not link without optimisation. */
    const clfftSetupData setup = { clfftVersionMajor, clfftVersionMinor, clfftVersionPatch, 0 };
    return clfftSetup(&setup);
}

void clseis_runtime_leave_clfft(void)
{
    clfft_users--;
}

void clseis_runtime_drop_programs(void)
{
    clseis_runtime_lock();
    CLBlastClearCache();
    if (clfft_is_set_up && clfft_users == 0) {
        clfftTeardown();
        clfft_is_set_up = false;
    }
    clseis_runtime_unlock();
}
