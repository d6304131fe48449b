/* Finds the traces of a recording and reads them. If the library refuses some, it tries repaired copies, and then
 * leaves those out. */
#include "tl-ctf.h"

#include "tl-ctf-folders.h"
#include "tl-ctf-metadata.h"
#include "tl-ctf-receiver.h"
#include "tl-ctf-repair.h"

#include <glib/gi18n.h>

enum {
    MATCH_ANY_TRACER = TL_MATCH_SURE - 1, /* a format that knows the tracer itself goes first */
};

static int probe_file(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    if (strcmp(name, TL_CTF_METADATA) == 0)
        return tl_ctf_folder_is_trace(folder) ? MATCH_ANY_TRACER : TL_MATCH_NONE;
    if (tl_ctf_file_has_packets(path))
        return MATCH_ANY_TRACER;
    return tl_ctf_metadata_allows_bare_streams(folder) ? TL_MATCH_LIKELY : TL_MATCH_NONE;
}

static int probe_path(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return probe_file(path);
    g_autoptr(GPtrArray) folders = tl_ctf_folders_find(path, 1, NULL);
    return folders->len > 0 ? MATCH_ANY_TRACER : TL_MATCH_NONE;
}

static bool check_metadata(TlCtfRecording *recording, GError **error)
{
    for (size_t i = 0; i < recording->folders->len; i++) {
        const TlCtfFolder *folder = recording->folders->pdata[i];
        TlCtfMetadataKind kind = tl_ctf_metadata_classify(folder->path);
        uint64_t offset = 0;
        recording->has_version_2 |= kind == TL_CTF_METADATA_JSON || kind == TL_CTF_METADATA_JSON_PACKETS;
        if ((kind == TL_CTF_METADATA_PACKETS || kind == TL_CTF_METADATA_JSON_PACKETS) &&
            !tl_ctf_metadata_check_packets(folder->path, &offset)) {
            g_autofree char *name = tl_ctf_folder_dup_file_name(folder, TL_CTF_METADATA);
            return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                             _("The file “%s”, which describes the events, is cut short or damaged in its packet at "
                               "byte %lu. Copy the trace again, after its recording has been stopped."),
                             name, (unsigned long)offset);
        }
    }
    return true;
}

static char *dup_complaint(const TlCtfFolder *folder)
{
    g_autofree char *name = tl_ctf_folder_dup_file_name(folder, TL_CTF_METADATA);
    return g_strdup_printf(_("The file “%s” or the stream files beside it are damaged, or they do not belong "
                             "together, so libbabeltrace2 cannot read them."),
                           name);
}

/* Repairs each folder that the library has refused, or leaves it out if that has been tried or would change nothing. */
static bool repair_or_drop(TlCtfRecording *recording, TlDecoding *decoding, GError **error)
{
    for (size_t i = 0; i < recording->folders->len;) {
        TlCtfFolder *folder = recording->folders->pdata[i];
        if (folder->is_unreadable && folder->copy == NULL && !tl_ctf_repair(folder, decoding, error))
            return false;
        if (!folder->is_unreadable) {
            i++;
            continue;
        }
        g_autofree char *complaint = dup_complaint(folder);
        if (recording->folders->len == 1)
            return tl_refuse(error, TL_DECODE_ERROR_DAMAGED, _("%s Copy or record the trace again."), complaint);
        g_autofree char *message = g_strdup_printf(_("%s That trace is left out."), complaint);
        tl_builder_doubt(decoding->builder, TL_DOUBT_OMISSION, TL_NOWHERE, message);
        g_ptr_array_remove_index(recording->folders, i);
    }
    return true;
}

static bool read_recording(TlCtfRecording *recording, TlDecoding *decoding, GError **error)
{
    while (tl_ctf_receive(recording, decoding, error)) {
        if (!recording->has_unreadable)
            return true;
        if (!repair_or_drop(recording, decoding, error))
            return false;
    }
    return false;
}

/* The library takes every file beside the metadata for a stream, unless it is hidden. */
static void note_members(TlInputs *inputs, const GPtrArray *folders)
{
    for (size_t i = 0; i < folders->len; i++) {
        const TlCtfFolder *folder = folders->pdata[i];
        g_autofree char *index = g_build_filename(folder->path, "index", NULL);
        tl_inputs_add_members(inputs, folder->path, "*");
        tl_inputs_add_members(inputs, index, "*.idx");
    }
}

static bool open_path(TlDecoding *decoding, const char *path, GError **error)
{
    g_autofree char *root = g_file_test(path, G_FILE_TEST_IS_DIR) ? g_strdup(path) : g_path_get_dirname(path);
    bool is_complete = true;
    g_autoptr(GPtrArray) folders = tl_ctf_folders_find(root, TL_CTF_MAX_FOLDERS + 1, &is_complete);
    if (folders->len == 0)
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("A CTF trace is a folder of stream files with a file “metadata” that describes them, and "
                           "there is no such file here. Copy the whole folder."));
    note_members(decoding->inputs, folders);
    if (folders->len > TL_CTF_MAX_FOLDERS) {
        g_ptr_array_set_size(folders, TL_CTF_MAX_FOLDERS);
        tl_builder_doubt(decoding->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The folder holds more than 4,096 CTF traces, which is the limit, so the rest are left "
                           "out. Open a folder inside it."));
    }
    if (!is_complete)
        tl_builder_doubt(decoding->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The folder is too large or too deep to search whole, so traces may be missing. Open the "
                           "recording’s own folder."));
    TlCtfRecording recording = { folders };
    return check_metadata(&recording, error) && read_recording(&recording, decoding, error);
}

const TlFormat tl_ctf_format = {
    .name = "ctf",
    .title = "CTF",
    .probe_path = probe_path,
    .open = open_path,
};
