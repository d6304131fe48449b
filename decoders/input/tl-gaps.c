#include "tl-gaps.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define FIRST_LINE_1 "tracelane-gaps 1"
#define FIRST_LINE "tracelane-gaps 2"

static const char *const silence_words[] = {
    [TL_SILENCE_SILENT] = "silent", [TL_SILENCE_DISCONNECTED] = "disconnected", [TL_SILENCE_SLEPT] = "slept"
};

static bool parse_silence(const char *line, TlSilence *silence)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    if (g_strv_length(words) != 3)
        return false;
    size_t kind = 0;
    while (kind < G_N_ELEMENTS(silence_words) && !g_str_equal(words[0], silence_words[kind]))
        kind++;
    silence->kind = kind;
    return kind < G_N_ELEMENTS(silence_words) &&
           g_ascii_string_to_unsigned(words[1], 10, 0, INT64_MAX, &silence->offset, NULL) &&
           g_ascii_string_to_signed(words[2], 10, 0, TL_TIME_MAX, &silence->ns, NULL);
}

GArray *tl_gaps_read_with_silences(const char *capture_path, GArray *silences)
{
    g_autofree char *path = g_strconcat(capture_path, TL_GAPS_SUFFIX, NULL);
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (file == NULL)
        return NULL;
    char line[64];
    GArray *offsets = NULL;
    if (fgets(line, sizeof line, file) != NULL &&
        (strcmp(g_strchomp(line), FIRST_LINE) == 0 || strcmp(line, FIRST_LINE_1) == 0))
        offsets = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (uint64_t offset = 0; offsets != NULL && fgets(line, sizeof line, file) != NULL;) {
        TlSilence silence;
        if (g_ascii_string_to_unsigned(g_strchomp(line), 10, offset, INT64_MAX, &offset, NULL))
            g_array_append_val(offsets, offset);
        else if (silences != NULL && parse_silence(line, &silence))
            g_array_append_val(silences, silence);
    }
    fclose(file);
    return offsets;
}

GArray *tl_gaps_read(const char *capture_path)
{
    return tl_gaps_read_with_silences(capture_path, NULL);
}

void tl_gaps_doubt_silences(const char *capture_path, uint64_t size, TlBuilder *builder)
{
    g_autoptr(GArray) silences = g_array_new(FALSE, FALSE, sizeof(TlSilence));
    g_autoptr(GArray) offsets = tl_gaps_read_with_silences(capture_path, silences);
    for (guint i = 0; i < silences->len; i++) {
        const TlSilence *silence = &g_array_index(silences, TlSilence, i);
        g_autofree char *text = tl_silence_dup_text(silence);
        if (silence->offset <= size)
            tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_AT_BYTE(silence->offset), text);
    }
}

static bool is_ours(const char *capture_path)
{
    g_autoptr(GArray) offsets = tl_gaps_read(capture_path);
    return offsets != NULL;
}

bool tl_gaps_write(const char *capture_path, const GArray *offsets, const GArray *silences, GError **error)
{
    g_autofree char *path = g_strconcat(capture_path, TL_GAPS_SUFFIX, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !is_ours(capture_path)) {
        g_autofree char *name = g_filename_display_name(path);
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS, _("“%s” exists already, and is no list of gaps."), name);
        return false;
    }
    g_autoptr(GString) text = g_string_new(FIRST_LINE "\n");
    for (guint i = 0; i < offsets->len; i++)
        g_string_append_printf(text, "%" PRIu64 "\n", g_array_index(offsets, uint64_t, i));
    for (guint i = 0; i < silences->len; i++) {
        const TlSilence *silence = &g_array_index(silences, TlSilence, i);
        g_string_append_printf(text, "%s %" PRIu64 " %" PRId64 "\n", silence_words[silence->kind], silence->offset,
                               silence->ns);
    }
    return g_file_set_contents(path, text->str, (gssize)text->len, error);
}

void tl_gaps_remove(const char *capture_path)
{
    g_autofree char *path = g_strconcat(capture_path, TL_GAPS_SUFFIX, NULL);
    if (is_ours(capture_path))
        g_unlink(path);
}

char *tl_silence_dup_text(const TlSilence *self)
{
    /* A capture looks at the clock only a few times a second. */
    const int64_t step_ns = 100000000;
    TlTimeText length = tl_duration_format(self->ns - self->ns % step_ns);
    if (self->kind == TL_SILENCE_SLEPT)
        return g_strdup_printf(
            _("The computer slept for %s during the capture, so what the board did then is not known."), length.text);
    if (self->kind == TL_SILENCE_DISCONNECTED)
        return g_strdup(_("The board was disconnected before the capture ended, so what it did then is not known."));
    return g_strdup_printf(_("The board fell silent for at least %s of the capture, so what it did then is not known."),
                           length.text);
}
