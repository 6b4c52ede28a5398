#include "base/json.h"

#include <stdlib.h>
#include <string.h>

json_t *clseis_json_text(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *letter = ascii; *letter; letter++)
        if (*letter & 0x80)
            *letter = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

clseis_status clseis_list_json(clseis_monitor *monitor, const json_t *answer, clseis_error *error)
{
    char *text = json_dumps(answer, CLSEIS_JSON_STYLE);
    if (!text)
        return clseis_fail_memory(error, "a JSON listing");
    clseis_list(monitor, "%s", text);
    free(text);
    return CLSEIS_OK;
}
