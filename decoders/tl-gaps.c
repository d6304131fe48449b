#include "tl-gaps.h"

#include <glib/gstdio.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define FIRST_LINE "tracelane-gaps 1"

GArray *tl_gaps_read(const char *capture_path)
{
    g_autofree char *path = g_strconcat(capture_path, TL_GAPS_SUFFIX, NULL);
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (file == NULL)
        return NULL;
    char line[32];
    GArray *offsets = NULL;
    if (fgets(line, sizeof line, file) != NULL && strcmp(g_strchomp(line), FIRST_LINE) == 0)
        offsets = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (uint64_t offset = 0; offsets != NULL && fgets(line, sizeof line, file) != NULL;)
        if (g_ascii_string_to_unsigned(g_strchomp(line), 10, offset, INT64_MAX, &offset, NULL))
            g_array_append_val(offsets, offset);
    fclose(file);
    return offsets;
}

bool tl_gaps_write(const char *capture_path, const GArray *offsets, GError **error)
{
    g_autofree char *path = g_strconcat(capture_path, TL_GAPS_SUFFIX, NULL);
    if (offsets == NULL) {
        g_autoptr(GArray) old = tl_gaps_read(capture_path);
        if (old != NULL) /* any other file of that name is not ours */
            g_unlink(path);
        return true;
    }
    g_autoptr(GString) text = g_string_new(FIRST_LINE "\n");
    for (size_t i = 0; i < offsets->len; i++)
        g_string_append_printf(text, "%" PRIu64 "\n", g_array_index(offsets, uint64_t, i));
    return g_file_set_contents(path, text->str, (gssize)text->len, error);
}
