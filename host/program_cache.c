/* An entry is the binary followed by its hash, since runtimes crash on a damaged one. */
#include "host/program_cache.h"

#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static bool entry_path(uint64_t key, char path[PATH_MAX])
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache)
        return snprintf(path, PATH_MAX, "%s/clseis/%016" PRIx64, cache, key) < PATH_MAX;
    return home && *home && snprintf(path, PATH_MAX, "%s/.cache/clseis/%016" PRIx64, home, key) < PATH_MAX;
}

unsigned char *clseis_program_cache_load(uint64_t key, size_t *bytes)
{
    char path[PATH_MAX];
    FILE *file = entry_path(key, path) ? fopen(path, "rbe") : NULL;
    if (!file)
        return NULL;
    struct stat facts;
    XXH64_hash_t hash = 0;
    unsigned char *binary = NULL;
    if (fstat(fileno(file), &facts) == 0 && (size_t)facts.st_size > sizeof hash) {
        *bytes = (size_t)facts.st_size - sizeof hash;
        binary = malloc(*bytes);
    }
    const bool whole = binary && fread(binary, *bytes, 1, file) == 1 && fread(&hash, sizeof hash, 1, file) == 1 &&
                       hash == XXH3_64bits_withSeed(binary, *bytes, key);
    fclose(file);
    if (whole)
        return binary;
    free(binary);
    return NULL;
}

static void make_folders_above(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

void clseis_program_cache_store(uint64_t key, const unsigned char *binary, size_t bytes)
{
    char path[PATH_MAX], aside[PATH_MAX + 8];
    if (!entry_path(key, path))
        return;
    make_folders_above(path);
    snprintf(aside, sizeof aside, "%s.XXXXXX", path);
    const int file = mkstemp(aside);
    if (file < 0)
        return;
    const XXH64_hash_t hash = XXH3_64bits_withSeed(binary, bytes, key);
    const bool whole = write(file, binary, bytes) == (ssize_t)bytes && write(file, &hash, sizeof hash) == sizeof hash;
    if (close(file) != 0 || !whole || rename(aside, path) != 0)
        unlink(aside);
}
