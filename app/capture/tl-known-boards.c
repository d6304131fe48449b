#include "tl-known-boards.h"

#include "tl-registry.h"

static char *dup_path(void)
{
    return g_build_filename(g_get_user_data_dir(), "tracelane", "boards.ini", NULL);
}

static GKeyFile *load(void)
{
    g_autofree char *path = dup_path();
    GKeyFile *boards = g_key_file_new();
    g_key_file_load_from_file(boards, path, G_KEY_FILE_NONE, NULL);
    return boards;
}

static char *dup_group(const char *key)
{
    return g_uri_escape_string(key, " :/", FALSE);
}

const TlRecorder *tl_known_boards_get(const char *key)
{
    if (key == NULL)
        return NULL;
    g_autoptr(GKeyFile) boards = load();
    g_autofree char *group = dup_group(key);
    g_autofree char *name = g_key_file_get_string(boards, group, "recorder", NULL);
    return tl_registry_find_recorder(name);
}

void tl_known_boards_set(const char *key, const TlRecorder *recorder)
{
    if (key == NULL || tl_known_boards_get(key) == recorder)
        return;
    g_autoptr(GKeyFile) boards = load();
    g_autofree char *group = dup_group(key);
    g_autofree char *path = dup_path();
    g_autofree char *folder = g_path_get_dirname(path);
    g_key_file_set_integer(boards, "Tracelane boards", "version", 1);
    g_key_file_set_string(boards, group, "recorder", recorder->name);
    g_mkdir_with_parents(folder, 0700);
    g_key_file_save_to_file(boards, path, NULL);
}
