/* The command "replay". */
#include "tl-command.h"

#include "tl-parts.h"
#include "tl-virtual-board.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <string.h>
#include <unistd.h>

enum {
    WAIT_MS = 60000,
};

/* In a folder, the stream lies beside a description of its events, which no board sends. */
static char *find_stream(const char *path)
{
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    g_autoptr(GPtrArray) streams = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; dir != NULL && (name = g_dir_read_name(dir)) != NULL;)
        if (name[0] != '.' && strcmp(name, "metadata") != 0)
            g_ptr_array_add(streams, g_build_filename(path, name, NULL));
    return g_strdup(streams->len == 1 ? streams->pdata[0] : path);
}

static GBytes *read_stream(const TlCommand *command, GError **error)
{
    g_autofree char *path = find_stream(command->path);
    g_autoptr(TlParts) parts = tl_parts_find(path, command->options);
    g_autoptr(GString) stream = g_string_new(NULL);
    for (guint i = 0; i < parts->files->len; i++) {
        const TlPart *part = tl_parts_get(parts, i);
        g_autoptr(GFile) file = g_file_new_for_path(strcmp(part->path, "-") == 0 ? "/dev/stdin" : part->path);
        g_autofree char *data = NULL;
        size_t size;
        if (!g_file_load_contents(file, NULL, &data, &size, NULL, error))
            return NULL;
        size_t end = MIN(size, part->end), start = part->follows_missing ? 0 : MIN(part->preamble_size, end);
        g_string_append_len(stream, data + start, (gssize)(end - start));
    }
    return g_string_free_to_bytes(g_steal_pointer(&stream));
}

static TlVirtualBoard *start_board(const TlCommand *command, const TlVirtualBoardSettings *settings, GError **error)
{
    g_autoptr(GBytes) stream = read_stream(command, error);
    tl_hold_interrupts();
    TlVirtualBoard *board = stream != NULL ? tl_virtual_board_start(stream, settings, error) : NULL;
    g_autofree char *name = g_filename_display_name(command->path);
    g_prefix_error(error, _("Could not replay “%s”: "), name);
    return board;
}

/* Only the link of an earlier virtual board is replaced. */
static bool make_link(const char *path, const char *device, GError **error)
{
    g_autofree char *old = g_file_read_link(path, NULL);
    if (old != NULL && g_str_has_prefix(old, "/dev/pts/"))
        unlink(path);
    if (symlink(device, path) == 0)
        return true;
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("Could not make the link “%s”: %s."), name, g_strerror(errno));
    return false;
}

bool tl_command_replay(TlCommand *command, GError **error)
{
    g_autofree char *link = NULL;
    gboolean loops = FALSE;
    TlVirtualBoardSettings settings = { .options = command->options };
    const GOptionEntry entries[] = {
        { "baud", 0, 0, G_OPTION_ARG_INT, &settings.baud, N_("Send no faster than a line of this rate"), N_("N") },
        { "link", 0, 0, G_OPTION_ARG_FILENAME, &link, N_("Make this a link to the pseudo-terminal"), N_("PATH") },
        { "loop", 0, 0, G_OPTION_ARG_NONE, &loops, N_("Play the events round and round as one endless stream"), NULL },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error))
        return false;
    if (settings.baud < 0)
        return tl_usage_error(error, _("The baud rate cannot be negative."));
    settings.loops = loops;
    g_autoptr(TlVirtualBoard) board = start_board(command, &settings, error);
    if (board == NULL || (link != NULL && !make_link(link, tl_virtual_board_get_device(board), error)))
        return false;

    g_string_append_printf(command->output.json.out, "%s\n", tl_virtual_board_get_device(board));
    tl_output_flush(&command->output);
    while (!tl_wait_for_interrupt(WAIT_MS))
        ;
    g_autofree char *target = link != NULL ? g_file_read_link(link, NULL) : NULL;
    if (link != NULL && g_strcmp0(target, tl_virtual_board_get_device(board)) == 0)
        unlink(link);
    return true;
}
