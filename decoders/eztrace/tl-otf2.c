/* Finds the archive that a path belongs to: NAME.otf2, the anchor; NAME.def; and NAME/REF.evt and NAME/REF.def. */
#include "tl-otf2.h"

#include "tl-ez-folder.h"
#include "tl-otf2-receiver.h"

#include <glib/gi18n.h>

#define ANCHOR_SUFFIX ".otf2"

static bool is_anchor(const char *path, const void *data G_GNUC_UNUSED)
{
    return g_str_has_suffix(path, ANCHOR_SUFFIX) && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static bool name_matches(const char *path, const void *pattern)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_regex_match_simple(pattern, name, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static bool is_location_file(const char *path, const void *data G_GNUC_UNUSED)
{
    const char *name = strrchr(path, '/') + 1;
    const char *extension = name + strspn(name, "0123456789");
    return extension > name && g_strv_contains((const char *[]){ ".evt", ".def", ".snap", NULL }, extension);
}

static bool is_location_folder(const char *path, const void *data G_GNUC_UNUSED)
{
    return g_str_has_suffix(path, "/eztrace_log") ? g_file_test(path, G_FILE_TEST_IS_DIR)
                                                  : tl_ez_folder_holds(path, is_location_file, NULL);
}

static bool is_anything(const char *path G_GNUC_UNUSED, const void *data G_GNUC_UNUSED)
{
    return true;
}

static char *find_named(const char *stem)
{
    g_autofree char *anchor = g_strconcat(stem, ANCHOR_SUFFIX, NULL);
    return is_anchor(anchor, NULL) ? g_steal_pointer(&anchor) : NULL;
}

/* The first by name. */
static char *find_in_folder(const char *folder, TlBuilder *builder)
{
    g_autoptr(GPtrArray) anchors = tl_ez_folder_list(folder, is_anchor, NULL);
    const char *first = NULL;
    for (size_t i = 0; i < anchors->len; i++)
        if (first == NULL || strcmp(anchors->pdata[i], first) < 0)
            first = anchors->pdata[i];
    if (anchors->len > 1 && builder != NULL)
        tl_builder_warn(builder, TL_NOWHERE,
                        _("The folder holds several OTF2 traces, and this is the first by name. For another, open its "
                          "“.otf2” file."));
    return g_strdup(first);
}

/* Returns: (transfer full): the anchor, or NULL. @path is absolute. @builder is for warnings, and may be NULL. */
static char *find_anchor(const char *path, TlBuilder *builder)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        char *anchor = find_in_folder(path, builder);
        return anchor != NULL || !is_location_folder(path, NULL) ? anchor : find_named(path);
    }
    if (is_anchor(path, NULL))
        return g_strdup(path);

    g_autofree char *folder = g_path_get_dirname(path);
    if (name_matches(path, "^(scorep\\.(cfg|filter|log)|MANIFEST\\.md|profile\\.cubex)$")) {
        g_autofree char *stem = g_build_filename(folder, "traces", NULL);
        return find_named(stem);
    }
    char *anchor = is_location_file(path, NULL) ? find_named(folder) : NULL;
    if (anchor != NULL || !name_matches(path, "\\.(def|marker)$"))
        return anchor;
    g_autofree char *stem = g_strndup(path, strrchr(path, '.') - path);
    return find_named(stem);
}

/* A killed run leaves some files of its locations, an empty folder for them, or nothing at all. */
static bool is_left_by_killed_run(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_autofree char *folder = g_path_get_dirname(path);
        return is_location_file(path, NULL) && name_matches(folder, "^(eztrace_log|traces)$");
    }
    return is_location_folder(path, NULL) || tl_ez_folder_holds(path, is_location_folder, NULL) ||
           !tl_ez_folder_holds(path, is_anything, NULL);
}

/* Without resolving "..", the folder of a location’s file would have no name to find the anchor by. */
static char *make_absolute(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *real = realpath(is_folder ? path : folder, NULL);
    if (real == NULL)
        return g_canonicalize_filename(path, NULL);
    return g_build_filename(real, is_folder ? NULL : name, NULL);
}

static int probe(const TlHead *head)
{
    static const char signature[] = "OTF2"; /* after a record type and a byte order */
    bool matches = head->at_start && head->size >= 2 + sizeof signature && head->data[0] == 0x03 &&
                   memcmp(head->data + 2, signature, sizeof signature) == 0;
    return matches ? TL_MATCH_SURE : TL_MATCH_NONE;
}

static int probe_path(const char *path)
{
    g_autofree char *absolute = make_absolute(path);
    g_autofree char *anchor = find_anchor(absolute, NULL);
    if (anchor != NULL)
        return TL_MATCH_SURE;
    return is_left_by_killed_run(absolute) ? TL_MATCH_WEAK : TL_MATCH_NONE;
}

/* A further anchor counts, since it could come first when the folder is opened. */
static void note_members(TlInputs *inputs, const char *anchor)
{
    g_autofree char *folder = g_path_get_dirname(anchor);
    g_autofree char *stem = g_strndup(anchor, strlen(anchor) - strlen(ANCHOR_SUFFIX));
    tl_inputs_add(inputs, TL_INPUT_TRACE, anchor);
    tl_inputs_add_members(inputs, folder, "*" ANCHOR_SUFFIX);
    for (const char *const *pattern = (const char *[]){ "*.def", "*.marker", "*.evt", "*.snap", NULL };
         *pattern != NULL; pattern++) {
        tl_inputs_add_members(inputs, folder, *pattern);
        tl_inputs_add_members(inputs, stem, *pattern);
    }
}

static bool open_path(TlDecoding *decoding, const char *path, GError **error)
{
    g_autofree char *absolute = make_absolute(path);
    g_autofree char *anchor = find_anchor(absolute, decoding->builder);
    if (anchor != NULL) {
        note_members(decoding->inputs, anchor);
        return tl_ez_run_decode(decoding, tl_otf2_receive, anchor, error);
    }
    if (is_left_by_killed_run(absolute))
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The folder has no OTF2 anchor file (“.otf2”) and no LiTL files. A run that is killed "
                           "leaves it so; record again, and let the program exit by itself."));
    return tl_refuse(error, TL_DECODE_ERROR_UNRECOGNIZED,
                     _("An OTF2 trace is a folder of several files, with an anchor file whose name ends in “.otf2”. "
                       "Open that folder."));
}

const TlFormat tl_otf2_format = {
    .name = "otf2",
    .title = "OTF2",
    .probe = probe,
    .probe_path = probe_path,
    .open = open_path,
};
