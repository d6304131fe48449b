#include "tl-registry.h"

#include "tl-archives.h"
#include "tl-btf.h"
#include "tl-classic.h"
#include "tl-ctf.h"
#include "tl-ftrace.h"
#include "tl-gzip.h"
#include "tl-hex-dump.h"
#include "tl-intel-hex.h"
#include "tl-itm.h"
#include "tl-litl.h"
#include "tl-otf2.h"
#include "tl-packers.h"
#include "tl-parallella.h"
#include "tl-psf.h"
#include "tl-s-records.h"
#include "tl-systemview.h"
#include "tl-vads.h"
#include "tl-zephyr.h"

#include <string.h>

/* On equal scores the earlier row wins, so signatures at the start of a file come before those that may be anywhere. */
static const TlFormat *const formats[] = {
    &tl_tar_format,        &tl_zip_format,        &tl_xz_format,          &tl_zstd_format,
    &tl_bzip2_format,      &tl_gzip_format,       &tl_intel_hex_format,   &tl_ftrace_dat_format,
    &tl_psf_format,        &tl_btf_format,        &tl_ftrace_text_format, &tl_ftrace_html_format,
    &tl_parallella_format, &tl_litl_format,       &tl_otf2_format,        &tl_ctf_format,
    &tl_classic_format,    &tl_systemview_format, &tl_zephyr_format,      &tl_zephyr_folder_format,
    &tl_vads_format,       &tl_s_records_format,  &tl_hex_dump_format,    NULL,
};

const TlFormat *const *tl_registry_list(void)
{
    return formats;
}

static void consider(TlMatch *best, const TlFormat *format, int score, const TlOptions *options)
{
    const char *wanted = tl_options_get(options, "input-format");
    if (wanted != NULL && format->name != NULL)
        score = strcmp(format->name, wanted) == 0 ? MAX(score, TL_MATCH_NONE + 1) : TL_MATCH_NONE;
    if (score > best->score)
        *best = (TlMatch){ format, score };
}

int tl_registry_probe_trace(const TlHead *head)
{
    int score = TL_MATCH_NONE;
    for (size_t i = 0; formats[i] != NULL && score < TL_MATCH_SURE; i++) {
        int own = formats[i]->name != NULL && formats[i]->probe != NULL ? formats[i]->probe(head) : TL_MATCH_NONE;
        score = MAX(score, own);
    }
    return score;
}

TlMatch tl_registry_match_head(const TlHead *head, const TlOptions *options)
{
    TlMatch best = { 0 };
    for (size_t i = 0; formats[i] != NULL && best.score < TL_MATCH_SURE; i++)
        if (formats[i]->probe != NULL)
            consider(&best, formats[i], formats[i]->probe(head), options);
    if (best.score < TL_MATCH_SURE && tl_itm_holds_trace(head, tl_registry_probe_trace))
        best = (TlMatch){ &tl_itm_format, TL_MATCH_SURE };
    return best;
}

TlMatch tl_registry_match_path(const char *path, const TlOptions *options)
{
    TlMatch best = { 0 };
    for (size_t i = 0; formats[i] != NULL && best.score < TL_MATCH_SURE; i++)
        if (formats[i]->probe_path != NULL)
            consider(&best, formats[i], formats[i]->probe_path(path), options);
    return best;
}

const TlLiveFormat *tl_registry_get_default_live(void)
{
    return tl_psf_format.live;
}

const TlLiveFormat *tl_registry_match_fragment(const uint8_t *data, size_t size)
{
    for (size_t i = 0; formats[i] != NULL; i++) {
        const TlLiveFormat *live = formats[i]->live;
        if (live != NULL && live->is_fragment != NULL && live->is_fragment(data, size))
            return live;
    }
    return NULL;
}

const TlRecorder *tl_registry_get_recorder(size_t index)
{
    for (size_t i = 0; formats[i] != NULL; i++)
        if (tl_live_format_get_recorder(formats[i]->live) != NULL && index-- == 0)
            return formats[i]->live->recorder;
    return NULL;
}

const TlRecorder *tl_registry_find_recorder(const char *name)
{
    const TlRecorder *recorder;
    for (size_t i = 0; (recorder = tl_registry_get_recorder(i)) != NULL; i++)
        if (g_strcmp0(recorder->name, name) == 0)
            break;
    return recorder;
}

char *tl_registry_dup_recorder_names(const TlRecorder *left_out, const char *separator)
{
    GString *list = g_string_new(NULL);
    const TlRecorder *recorder;
    for (size_t i = 0; (recorder = tl_registry_get_recorder(i)) != NULL; i++)
        if (recorder != left_out)
            g_string_append_printf(list, "%s%s", list->len > 0 ? separator : "", recorder->name);
    return g_string_free(list, FALSE);
}

/* Several rows can share a name, and a title too. */
static bool is_first_with(size_t row, size_t offset)
{
    const char *text = G_STRUCT_MEMBER(const char *, formats[row], offset);
    for (size_t i = 0; i < row; i++)
        if (g_strcmp0(G_STRUCT_MEMBER(const char *, formats[i], offset), text) == 0)
            return false;
    return formats[row]->name != NULL;
}

GStrv tl_registry_dup_names(void)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (size_t i = 0; formats[i] != NULL; i++)
        if (is_first_with(i, offsetof(TlFormat, name)))
            g_strv_builder_add(names, formats[i]->name);
    return g_strv_builder_end(names);
}

char *tl_registry_dup_titles(void)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; formats[i] != NULL; i++)
        if (is_first_with(i, offsetof(TlFormat, title)))
            g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "", formats[i]->title);
    return g_string_free(list, FALSE);
}

const char *tl_registry_get_title(const char *name)
{
    for (size_t i = 0; formats[i] != NULL; i++)
        if (g_strcmp0(formats[i]->name, name) == 0)
            return formats[i]->title;
    return name;
}
