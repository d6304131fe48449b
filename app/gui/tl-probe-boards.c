#include "tl-probe-boards.h"

#include "tl-settings.h"
#include "tl-text.h"

enum {
    VERSION = 1,
    MOST_BOARDS = 12,
};

const TlServer tl_servers[TL_N_SERVERS] = {
    { "openocd", "OpenOCD", "localhost:6666", true, TL_SERVER_OPENOCD },
    { "gdb", "GDB", "localhost:1234", true, TL_SERVER_GDB },
    { "jlink", "J-Link", "localhost:19021" },
};

TlProbeBoard *tl_probe_board_copy(const TlProbeBoard *self)
{
    TlProbeBoard *copy = g_memdup2(self, sizeof *self);
    copy->address = g_strdup(self->address);
    copy->elf_path = g_strdup(self->elf_path);
    copy->memory = g_strdup(self->memory);
    copy->channel = g_strdup(self->channel);
    return copy;
}

void tl_probe_board_free(TlProbeBoard *self)
{
    g_free(self->address);
    g_free(self->elf_path);
    g_free(self->memory);
    g_free(self->channel);
    g_free(self);
}

char *tl_probe_board_dup_title(const TlProbeBoard *self)
{
    g_autofree char *firmware =
        self->elf_path != NULL ? g_filename_display_basename(self->elf_path) : g_strdup(self->memory);
    g_autofree char *title = g_strconcat(firmware != NULL ? firmware : "", firmware != NULL ? " · " : "",
                                         self->server->title, " ", self->address, NULL);
    return tl_text_dup_printable(title);
}

void tl_probe_board_fill_connection(const TlProbeBoard *self, TlConnectionSettings *connection)
{
    connection->transport = tl_transport_find(self->server->name);
    connection->address = self->address;
    connection->elf_path = self->elf_path;
    connection->memory = self->memory;
    connection->channel = self->channel;
}

static gboolean is_same(const void *one, const void *other)
{
    const TlProbeBoard *a = one;
    const TlProbeBoard *b = other;
    return a->server == b->server && g_str_equal(a->address, b->address) && g_strcmp0(a->elf_path, b->elf_path) == 0 &&
           g_strcmp0(a->memory, b->memory) == 0;
}

/* NULL if it is damaged, or of a server that only a later release knows. */
static TlProbeBoard *read_board(GVariant *stored)
{
    TlProbeBoard board = { 0 };
    const char *name = "";
    gboolean stays_halted = FALSE;
    gboolean has_worked = FALSE;
    g_variant_lookup(stored, "server", "&s", &name);
    g_variant_lookup(stored, "address", "&s", &board.address);
    g_variant_lookup(stored, "elf", "^&ay", &board.elf_path);
    g_variant_lookup(stored, "memory", "&s", &board.memory);
    g_variant_lookup(stored, "channel", "&s", &board.channel);
    g_variant_lookup(stored, "stay-halted", "b", &stays_halted);
    g_variant_lookup(stored, "worked", "b", &has_worked);
    board.stays_halted = stays_halted;
    board.has_worked = has_worked;
    for (size_t i = 0; i < TL_N_SERVERS; i++)
        if (g_str_equal(tl_servers[i].name, name))
            board.server = &tl_servers[i];
    return board.server != NULL && board.address != NULL ? tl_probe_board_copy(&board) : NULL;
}

static GVariant *write_board(const TlProbeBoard *board)
{
    GVariantDict stored = G_VARIANT_DICT_INIT(NULL);
    g_variant_dict_insert(&stored, "server", "s", board->server->name);
    g_variant_dict_insert(&stored, "address", "s", board->address);
    if (board->elf_path != NULL)
        g_variant_dict_insert(&stored, "elf", "^ay", board->elf_path);
    if (board->memory != NULL)
        g_variant_dict_insert(&stored, "memory", "s", board->memory);
    if (board->channel != NULL)
        g_variant_dict_insert(&stored, "channel", "s", board->channel);
    g_variant_dict_insert(&stored, "stay-halted", "b", board->stays_halted);
    g_variant_dict_insert(&stored, "worked", "b", board->has_worked);
    return g_variant_dict_end(&stored);
}

GPtrArray *tl_probe_boards_load(void)
{
    g_autoptr(GSettings) settings = tl_settings_new();
    g_autoptr(GVariant) list = NULL;
    guint version;
    g_settings_get(settings, "probe-boards", "(u@aa{sv})", &version, &list);
    GPtrArray *boards = g_ptr_array_new_with_free_func((GDestroyNotify)tl_probe_board_free);
    for (size_t i = 0; version == VERSION && i < MIN(g_variant_n_children(list), MOST_BOARDS); i++) {
        g_autoptr(GVariant) stored = g_variant_get_child_value(list, i);
        TlProbeBoard *board = read_board(stored);
        if (board != NULL)
            g_ptr_array_add(boards, board);
    }
    return boards;
}

static void store(const GPtrArray *boards)
{
    g_autoptr(GSettings) settings = tl_settings_new();
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aa{sv}"));
    for (guint i = 0; i < MIN(boards->len, MOST_BOARDS); i++)
        g_variant_builder_add_value(&list, write_board(boards->pdata[i]));
    g_settings_set(settings, "probe-boards", "(uaa{sv})", VERSION, &list);
    g_settings_apply(settings);
}

TlProbeBoard *tl_probe_boards_dup_last(bool for_snapshot)
{
    g_autoptr(GPtrArray) boards = tl_probe_boards_load();
    for (guint i = 0; i < boards->len; i++) {
        const TlProbeBoard *board = boards->pdata[i];
        if (for_snapshot ? board->server->reads_memory : tl_transport_find(board->server->name) != NULL)
            return tl_probe_board_copy(board);
    }
    return NULL;
}

void tl_probe_boards_remember(const TlProbeBoard *board)
{
    g_autoptr(GPtrArray) boards = tl_probe_boards_load();
    TlProbeBoard *first = tl_probe_board_copy(board);
    for (guint i = boards->len; i-- > 0;) {
        const TlProbeBoard *old = boards->pdata[i];
        first->has_worked |= is_same(old, board) && old->has_worked;
        if (is_same(old, board) || !old->has_worked)
            g_ptr_array_remove_index(boards, i);
    }
    g_ptr_array_insert(boards, 0, first);
    store(boards);
}

void tl_probe_boards_confirm(const char *server_name, const char *address)
{
    g_autoptr(GPtrArray) boards = tl_probe_boards_load();
    for (guint i = 0; i < boards->len; i++) {
        TlProbeBoard *board = boards->pdata[i];
        if (g_str_equal(board->server->name, server_name) && g_str_equal(board->address, address)) {
            board->has_worked = true;
            store(boards);
            return;
        }
    }
}

void tl_probe_boards_forget(const TlProbeBoard *board)
{
    g_autoptr(GPtrArray) boards = tl_probe_boards_load();
    guint index;
    if (g_ptr_array_find_with_equal_func(boards, board, is_same, &index))
        g_ptr_array_remove_index(boards, index);
    store(boards);
}
