#include "tl-symbols-memory.h"

#include "tl-symbols.h"
#include "tl-text.h"
#include "tl-worker.h"

#include <glib/gi18n.h>
#include <stdio.h>

struct TlSymbolsMemory {
    TlViewStore *store;
    TlOptions *options;
    const TlSymbolsMemoryFuncs *funcs;
    void *owner;
    TlWorker *worker;
    bool is_chosen, is_forgotten; /* the user has just set the option, or cleared it */
    char *notice;
};

/* Returns "" for what is no ELF file that can be read. */
static void *take_digest(const void *path, TlProgress *progress)
{
    FILE *file = tl_symbols_is_elf(path) ? fopen(path, "rbe") : NULL;
    if (file == NULL)
        return g_strdup("");
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    uint8_t piece[1 << 16];
    for (size_t size; !tl_progress_is_cancelled(progress) && (size = fread(piece, 1, sizeof piece, file)) > 0;)
        g_checksum_update(checksum, piece, (gssize)size);
    bool is_whole = feof(file);
    fclose(file);
    return g_strdup(is_whole ? g_checksum_get_string(checksum) : "");
}

static void use(TlSymbolsMemory *self, const char *path)
{
    tl_options_store(self->options, "elf", path);
    self->funcs->reload(self->owner);
}

static void refuse(TlSymbolsMemory *self, const char *path, bool is_gone)
{
    g_autofree char *valid = g_filename_display_name(path);
    g_autofree char *name = tl_text_dup_printable(valid);
    self->notice = g_strdup_printf(is_gone ? _("This trace’s ELF file “%s” can no longer be read, so its names are "
                                               "missing.")
                                           : _("The ELF file “%s” has changed since it was chosen for this trace. It "
                                               "is not used, since its names may be wrong."),
                                   name);
    self->funcs->tell(self->owner);
}

static void on_digest_taken(void *data, const void *request, void *result)
{
    TlSymbolsMemory *self = data;
    const char *path = request;
    g_autofree char *digest = result;
    g_autofree char *known_digest = NULL;
    g_autofree char *known_path = tl_view_store_dup_symbols(self->store, &known_digest);
    bool is_in_use = tl_options_get(self->options, "elf") != NULL;
    bool is_same = digest[0] != '\0' && g_strcmp0(digest, known_digest) == 0;
    bool is_chosen = self->is_chosen;
    self->is_chosen = false;

    if (!is_in_use && is_same)
        use(self, path);
    else if (!is_in_use)
        refuse(self, path, digest[0] == '\0');
    else if (!is_chosen && known_path != NULL && !is_same)
        use(self, NULL); /* after which the remembered one is used or refused */
    else if (digest[0] != '\0' && (!is_same || g_strcmp0(path, known_path) != 0))
        tl_view_store_set_symbols(self->store, path, digest);
}

/* A stored view is found by the trace's events, so only once they have all been read. */
static void on_restored(TlSymbolsMemory *self)
{
    const char *used = tl_options_get(self->options, "elf");
    g_autofree char *digest = NULL;
    g_autofree char *known = tl_view_store_dup_symbols(self->store, &digest);
    if (used != NULL)
        tl_worker_start(self->worker, g_canonicalize_filename(used, NULL));
    else if (known != NULL && self->is_forgotten)
        tl_view_store_set_symbols(self->store, NULL, NULL);
    else if (known != NULL)
        tl_worker_start(self->worker, g_steal_pointer(&known));
    self->is_forgotten = false;
}

TlSymbolsMemory *tl_symbols_memory_new(TlViewStore *store, TlOptions *options, const TlSymbolsMemoryFuncs *funcs,
                                       void *owner)
{
    static const TlWorkerFuncs worker_funcs = { take_digest, on_digest_taken, g_free, g_free };
    TlSymbolsMemory *self = g_new(TlSymbolsMemory, 1);
    *self = (TlSymbolsMemory){ store,
                               options,
                               funcs,
                               owner,
                               tl_worker_new(&worker_funcs, self),
                               .is_chosen = tl_options_get(options, "elf") != NULL };
    g_signal_connect_swapped(store, "restored", G_CALLBACK(on_restored), self);
    return self;
}

void tl_symbols_memory_free(TlSymbolsMemory *self)
{
    g_signal_handlers_disconnect_by_data(self->store, self);
    tl_worker_free(self->worker);
    g_free(self->notice);
    g_free(self);
}

void tl_symbols_memory_reset(TlSymbolsMemory *self)
{
    tl_worker_cancel(self->worker);
    g_clear_pointer(&self->notice, g_free);
}

void tl_symbols_memory_note_choice(TlSymbolsMemory *self)
{
    self->is_chosen = tl_options_get(self->options, "elf") != NULL;
    self->is_forgotten = !self->is_chosen;
}

const char *tl_symbols_memory_get_notice(const TlSymbolsMemory *self)
{
    return self->notice;
}
