#include "base/sizes.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

clseis_size_text clseis_size_in_words(size_t bytes)
{
    const char *unit = "KMGTPE";
    double amount = (double)bytes / 1024;
    for (; amount >= 1024; unit++)
        amount /= 1024;
    clseis_size_text words;
    snprintf(words.text, sizeof words.text, "%g%c", amount < 10 ? ceil(10 * amount) / 10 : ceil(amount), *unit);
    return words;
}

size_t clseis_host_memory_bytes(void)
{
    return clseis_product((size_t)sysconf(_SC_PHYS_PAGES), (size_t)sysconf(_SC_PAGESIZE));
}
