#include "tl-probe-page.h"

#include "tl-dialogs.h"
#include "tl-recent.h"

#include <glib/gi18n.h>

typedef struct {
    GtkEditable *address;
    GtkWidget *record, *snapshot; /* NULL if the server cannot */
} ServerRow;

struct _TlProbePage {
    GtkBox parent_instance;
    GPtrArray *boards;
    char *elf_path;
    const TlServer *server; /* that of the chosen board, or NULL */
    bool prefers_snapshot;

    AdwComboRow *remembered; /* these are owned by the template */
    AdwActionRow *elf_row;
    GtkWidget *choose_elf, *forget_elf;
    GtkEditable *memory, *channel;
    GtkSwitch *stays_halted;
    ServerRow rows[TL_N_SERVERS];
};

G_DEFINE_FINAL_TYPE(TlProbePage, tl_probe_page, GTK_TYPE_BOX)

static guint go_signal;

/* NULL if nothing has been typed. */
static char *dup_typed(GtkEditable *field)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(field)));
    return text[0] != '\0' ? g_steal_pointer(&text) : NULL;
}

static void set_class(void *widget, const char *name, bool is_set)
{
    (is_set ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(widget, name);
}

static GtkWidget *get_preferred_button(TlProbePage *self, const ServerRow *row)
{
    return row->record == NULL || (self->prefers_snapshot && row->snapshot != NULL) ? row->snapshot : row->record;
}

static void update_row(TlProbePage *self, size_t index, bool has_firmware)
{
    const ServerRow *row = &self->rows[index];
    g_autofree char *address = dup_typed(row->address);
    bool is_ready = address != NULL && (has_firmware || !tl_servers[index].reads_memory);
    GtkWidget *buttons[] = { row->record, row->snapshot };
    for (size_t i = 0; i < G_N_ELEMENTS(buttons); i++) {
        if (buttons[i] == NULL)
            continue;
        gtk_widget_set_sensitive(buttons[i], is_ready);
        set_class(buttons[i], "suggested-action",
                  is_ready && self->server == &tl_servers[index] && buttons[i] == get_preferred_button(self, row));
    }
}

static void update(TlProbePage *self)
{
    g_autofree char *memory = dup_typed(self->memory);
    bool has_elf = self->elf_path != NULL;
    bool has_range = memory != NULL && tl_memory_range_parse(memory, &(uint64_t){ 0 }, &(uint64_t){ 0 }, NULL);
    gtk_widget_set_visible(GTK_WIDGET(self->memory), !has_elf);
    gtk_widget_set_visible(self->forget_elf, has_elf);
    set_class(self->memory, "error", memory != NULL && !has_range);
    set_class(self->choose_elf, "suggested-action", !has_elf && memory == NULL && self->server == NULL);
    for (size_t i = 0; i < TL_N_SERVERS; i++)
        update_row(self, i, has_elf || has_range);
}

static void set_elf(TlProbePage *self, const char *path)
{
    g_free(self->elf_path);
    self->elf_path = g_strdup(path);
    g_autoptr(GFile) file = path != NULL ? g_file_new_for_path(path) : NULL;
    g_autofree char *name = file != NULL ? tl_file_dup_title(file) : NULL;
    g_autofree char *folder = file != NULL ? tl_file_dup_folder_title(file) : NULL;
    g_autofree char *where = file != NULL ? g_strdup_printf("%s · %s", name, folder) : NULL;
    adw_action_row_set_subtitle(self->elf_row, where != NULL ? where : _("It says where the recorder’s buffer is"));
    update(self);
}

static void on_elf_chosen(GtkWidget *self, GListModel *files, void *data G_GNUC_UNUSED)
{
    g_autoptr(GFile) file = g_list_model_get_item(files, 0);
    set_elf(TL_PROBE_PAGE(self), g_file_peek_path(file));
}

static void on_choose_elf(TlProbePage *self)
{
    tl_ask_for_files(GTK_WIDGET(self), _("Open the ELF File"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_elf_chosen, NULL);
}

static void on_forget_elf(TlProbePage *self)
{
    gtk_widget_grab_focus(self->choose_elf);
    set_elf(self, NULL);
}

static const TlProbeBoard *get_chosen_board(TlProbePage *self)
{
    guint index = adw_combo_row_get_selected(self->remembered);
    return index < self->boards->len ? self->boards->pdata[index] : NULL;
}

static void on_board_chosen(TlProbePage *self)
{
    const TlProbeBoard *board = get_chosen_board(self);
    self->server = board != NULL ? board->server : NULL;
    if (board != NULL)
        gtk_editable_set_text(self->rows[board->server - tl_servers].address, board->address);
    gtk_editable_set_text(self->memory, board != NULL && board->memory != NULL ? board->memory : "");
    gtk_editable_set_text(self->channel, board != NULL && board->channel != NULL ? board->channel : "");
    gtk_switch_set_active(self->stays_halted, board != NULL && board->stays_halted);
    set_elf(self, board != NULL ? board->elf_path : NULL);
}

/* Each server's row begins with the address at which it was used last. */
static void show_boards(TlProbePage *self)
{
    g_clear_pointer(&self->boards, g_ptr_array_unref);
    self->boards = tl_probe_boards_load();
    for (size_t i = 0; i < TL_N_SERVERS; i++)
        gtk_editable_set_text(self->rows[i].address, tl_servers[i].usual_address);
    g_autoptr(GtkStringList) titles = gtk_string_list_new(NULL);
    for (guint i = self->boards->len; i-- > 0;) {
        const TlProbeBoard *board = self->boards->pdata[i];
        g_autofree char *title = tl_probe_board_dup_title(board);
        gtk_string_list_splice(titles, 0, 0, (const char *[]){ title, NULL });
        gtk_editable_set_text(self->rows[board->server - tl_servers].address, board->address);
    }
    adw_combo_row_set_model(self->remembered, G_LIST_MODEL(titles));
    gtk_widget_set_visible(GTK_WIDGET(self->remembered), self->boards->len > 0);
    on_board_chosen(self);
}

static void on_forget_board(TlProbePage *self)
{
    tl_probe_boards_forget(get_chosen_board(self));
    gtk_widget_grab_focus(self->choose_elf);
    show_boards(self);
}

static size_t find_row(TlProbePage *self, GtkWidget *part)
{
    size_t index = 0;
    while (index + 1 < TL_N_SERVERS &&
           gtk_widget_get_ancestor(part, ADW_TYPE_ENTRY_ROW) != GTK_WIDGET(self->rows[index].address))
        index++;
    return index;
}

static void on_pressed(TlProbePage *self, GtkWidget *button)
{
    size_t index = find_row(self, button);
    g_autofree char *address = dup_typed(self->rows[index].address);
    g_autofree char *memory = self->elf_path == NULL ? dup_typed(self->memory) : NULL;
    g_autofree char *channel = dup_typed(self->channel);
    const TlProbeBoard board = {
        &tl_servers[index], address, self->elf_path, memory, channel, gtk_switch_get_active(self->stays_halted)
    };
    g_signal_emit(self, go_signal, 0, &board, button == self->rows[index].snapshot);
}

static void on_address_entered(TlProbePage *self, GtkWidget *address)
{
    GtkWidget *button = get_preferred_button(self, &self->rows[find_row(self, address)]);
    if (gtk_widget_get_sensitive(button))
        on_pressed(self, button);
    else
        gtk_widget_grab_focus(self->choose_elf);
}

static void on_gdb_address(GtkWidget *self, const char *action G_GNUC_UNUSED, GVariant *address)
{
    gtk_editable_set_text(GTK_EDITABLE(gtk_widget_get_template_child(self, TL_TYPE_PROBE_PAGE, "gdb")),
                          g_variant_get_string(address, NULL));
}

static void tl_probe_page_finalize(GObject *object)
{
    TlProbePage *self = TL_PROBE_PAGE(object);
    g_ptr_array_unref(self->boards);
    g_free(self->elf_path);
    G_OBJECT_CLASS(tl_probe_page_parent_class)->finalize(object);
}

static void tl_probe_page_dispose(GObject *object)
{
    TlProbePage *self = TL_PROBE_PAGE(object);
    if (self->remembered != NULL) /* it loses its choice as it goes */
        g_signal_handlers_disconnect_by_data(g_steal_pointer(&self->remembered), self);
    G_OBJECT_CLASS(tl_probe_page_parent_class)->dispose(object);
}

#define BIND_ROW(name, member)                                                                                         \
    gtk_widget_class_bind_template_child_full(widget_class, name, FALSE, G_STRUCT_OFFSET(TlProbePage, member))

static void tl_probe_page_class_init(TlProbePageClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = tl_probe_page_dispose;
    G_OBJECT_CLASS(klass)->finalize = tl_probe_page_finalize;
    go_signal = g_signal_new("go", TL_TYPE_PROBE_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                             G_TYPE_POINTER, G_TYPE_BOOLEAN);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-probe-page.ui");
    gtk_widget_class_bind_template_child(widget_class, TlProbePage, remembered);
    gtk_widget_class_bind_template_child(widget_class, TlProbePage, elf_row);
    gtk_widget_class_bind_template_child(widget_class, TlProbePage, choose_elf);
    gtk_widget_class_bind_template_child(widget_class, TlProbePage, forget_elf);
    gtk_widget_class_bind_template_child(widget_class, TlProbePage, memory);
    gtk_widget_class_bind_template_child(widget_class, TlProbePage, stays_halted);
    gtk_widget_class_bind_template_child(widget_class, TlProbePage, channel);
    BIND_ROW("openocd", rows[0].address); /* in the order of tl_servers */
    BIND_ROW("openocd_record", rows[0].record);
    BIND_ROW("openocd_snapshot", rows[0].snapshot);
    BIND_ROW("gdb", rows[1].address);
    BIND_ROW("gdb_snapshot", rows[1].snapshot);
    BIND_ROW("jlink", rows[2].address);
    BIND_ROW("jlink_record", rows[2].record);
    gtk_widget_class_bind_template_callback(widget_class, update);
    gtk_widget_class_bind_template_callback(widget_class, on_board_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_forget_board);
    gtk_widget_class_bind_template_callback(widget_class, on_choose_elf);
    gtk_widget_class_bind_template_callback(widget_class, on_forget_elf);
    gtk_widget_class_bind_template_callback(widget_class, on_address_entered);
    gtk_widget_class_bind_template_callback(widget_class, on_pressed);
    gtk_widget_class_install_action(widget_class, "probe.gdb-address", "s", on_gdb_address);
}

static void tl_probe_page_init(TlProbePage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    show_boards(self);
}

void tl_probe_page_prefer_snapshot(TlProbePage *self, bool prefers)
{
    self->prefers_snapshot = prefers;
    update(self);
}

GtkWidget *tl_probe_page_get_next(TlProbePage *self)
{
    GtkWidget *button =
        self->server != NULL ? get_preferred_button(self, &self->rows[self->server - tl_servers]) : NULL;
    return button != NULL && gtk_widget_get_sensitive(button) ? button : self->choose_elf;
}
