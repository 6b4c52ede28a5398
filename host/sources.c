#include "host/sources.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Appends a file unless it is `seen` already. #line keeps the compiler's messages pointing at the real files. */
static bool append_file(FILE *out, const char *file, bool *seen)
{
    size_t index = 0;
    while (clseis_kernel_sources[index].name && strcmp(clseis_kernel_sources[index].name, file) != 0)
        index++;
    if (!clseis_kernel_sources[index].name)
        return false;
    if (seen[index])
        return true;
    seen[index] = true;

    fprintf(out, "#line 1 \"%s\"\n", file);
    const char *line = clseis_kernel_sources[index].text;
    for (size_t number = 1; *line; number++) {
        const int length = (int)strcspn(line, "\n");
        char included[128];
        if (*line != '#' || sscanf(line, "#include \"%127[^\"]\"", included) != 1)
            fprintf(out, "%.*s\n", length, line);
        else if (append_file(out, included, seen))
            fprintf(out, "#line %zu \"%s\"\n", number + 1, file);
        else
            return false;
        line += length + (line[length] == '\n');
    }
    return true;
}

char *clseis_kernel_text(const char *file)
{
    size_t file_count = 0, length = 0;
    while (clseis_kernel_sources[file_count].name)
        file_count++;
    char *text = NULL;
    bool *seen = calloc(file_count + 1, sizeof *seen);
    FILE *out = open_memstream(&text, &length);
    bool whole = seen && out && append_file(out, file, seen);
    if (out && fclose(out) != 0)
        whole = false;
    free(seen);
    if (whole)
        return text;
    free(text);
    return NULL;
}
