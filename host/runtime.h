/* What CLBlast and clFFT keep for the whole process. Private to host/. */
#pragma once

#include "host/opencl.h"

#include <clFFT.h>

/* Every call into either library is made under this lock: their caches are not safe across threads. */
void clseis_runtime_lock(void);
void clseis_runtime_unlock(void);

/* Under the lock. clFFT is set up for its first user, and stays so while it has any. */
clfftStatus clseis_runtime_join_clfft(void);
void clseis_runtime_leave_clfft(void);

/* Call before a context is released: the libraries' cached programs would keep it alive until exit. */
void clseis_runtime_drop_programs(void);
