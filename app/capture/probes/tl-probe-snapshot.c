#include "tl-probe-snapshot.h"

#include "tl-visit.h"

#include "tl-intake.h"
#include "tl-sink.h"
#include "tl-text.h"

#include <glib/gi18n.h>

enum {
    MAX_RANGE_SIZE = 256 << 20,
};

static bool parse_hex(const char *text, uint64_t *number)
{
    return g_ascii_strncasecmp(text, "0x", 2) == 0 && g_ascii_isxdigit(text[2]) &&
           g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, number, NULL);
}

/* Linker scripts write "128K". */
static bool parse_size(const char *text, uint64_t *size)
{
    if (g_ascii_strncasecmp(text, "0x", 2) == 0)
        return parse_hex(text, size);
    bool is_short = *text != '\0' && strchr("kKmM", text[strlen(text) - 1]) != NULL;
    g_autofree char *whole = g_strconcat(text, is_short ? "iB" : "", NULL);
    int64_t parsed = 0;
    bool is_size = tl_size_parse(whole, &parsed);
    *size = parsed;
    return is_size;
}

bool tl_memory_range_parse(const char *text, uint64_t *address, uint64_t *size, GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, "+", 3);
    bool is_range = g_strv_length(words) == 2 &&
                    (parse_hex(g_strstrip(words[0]), address) ||
                     g_ascii_string_to_unsigned(words[0], 10, 0, UINT64_MAX, address, NULL)) &&
                    parse_size(g_strstrip(words[1]), size);
    if (is_range && *size > 0 && *size <= MAX_RANGE_SIZE && *size <= UINT64_MAX - *address)
        return true;
    g_autofree char *quote = tl_probe_dup_quote(text);
    return tl_probe_fail(error, TL_PROBE_ERROR_INVALID,
                         _("“%s” is not a range of memory. Write its address and a size of at most 256 MiB, such as "
                           "0x20000000+128KiB."),
                         quote);
}

static bool gather_clues(const TlProbeSnapshot *self, TlBufferClues *clues, GError **error)
{
    if (self->elf_path == NULL)
        return tl_memory_range_parse(self->memory != NULL ? self->memory : "", &clues->address, &clues->size, error);
    g_autoptr(GError) failure = NULL;
    clues->symbols = tl_symbols_open(self->elf_path, &failure);
    if (clues->symbols == NULL)
        return tl_probe_fail(error, TL_PROBE_ERROR_NO_SYMBOL, "%s", failure->message);
    return tl_buffer_check_symbols(clues->symbols, self->elf_path, error);
}

/* What the loader would refuse is not saved. One that only needs an option is: the user can give that on opening. */
static bool check_trace(TlProbeSnapshot *self, const TlBufferCopy *copy, GError **error)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlDecoding decoding = { builder, .cancellable = self->cancellable, .order = { INT64_MAX, SIZE_MAX } };
    g_autoptr(TlIntake) intake = tl_intake_new(&decoding);
    g_autoptr(GError) failure = NULL;
    if (tl_intake_feed(intake, copy->file->data, copy->file->len, &failure) && tl_intake_finish(intake, &failure))
        self->n_events = tl_builder_get_n_events(builder);
    if (failure == NULL || g_error_matches(failure, TL_DECODE_ERROR, TL_DECODE_ERROR_NEEDS_OPTION))
        return true;
    return tl_probe_fail(error, TL_PROBE_ERROR_NO_BUFFER,
                         _("The buffer at 0x%08lx holds no trace that can be read, so nothing was saved. %s"),
                         (unsigned long)copy->address, failure->message);
}

static bool fail_to_write(const TlProbeSnapshot *self, GError **error)
{
    g_autofree char *name = g_filename_display_name(self->output_path != NULL ? self->output_path : "");
    g_prefix_error(error, _("Could not write “%s”: "), name);
    return false;
}

/* Whatever can fail without the target is tried before it is halted. */
static bool take(TlProbeSnapshot *self, const TlBufferClues *clues, GError **error)
{
    g_autoptr(TlSink) sink = tl_sink_open(self->output_path, error);
    if (sink == NULL)
        return fail_to_write(self, error);
    tl_probe_report(self, _("Connecting"), -1);
    TlLink *link = tl_link_connect(self->address, self->cancellable, error);
    g_autoptr(GByteArray) file = g_byte_array_new();
    TlBufferCopy copy = { .file = file };
    if (link == NULL || !tl_visit_run(self, link, clues, &copy, error) || !check_trace(self, &copy, error) ||
        g_cancellable_set_error_if_cancelled(self->cancellable, error))
        return false;

    self->format = copy.format->name;
    self->title = copy.format->title;
    self->buffer_address = copy.address;
    self->size = file->len;
    self->is_full = copy.format->buffer->is_full != NULL && copy.format->buffer->is_full(file);
    g_string_append_len(tl_sink_get_buffer(sink), (const char *)file->data, file->len);
    return tl_sink_commit(sink, error) || fail_to_write(self, error);
}

const char *tl_probe_snapshot_get_warning(const TlProbeSnapshot *self)
{
    if (self->target != TL_TARGET_UNKNOWN)
        return self->is_full
                   ? _("The buffer was full, so the recorder had stopped: these are the first events, not the "
                       "latest.")
                   : NULL;
    return self->stays_halted ? _("The target may be running: some servers resume it when their client leaves.")
                              : _("The target may still be halted: the server did not confirm that it runs again. "
                                  "Resume it with your debugger.");
}

bool tl_probe_snapshot_take(TlProbeSnapshot *self, GError **error)
{
    self->target = TL_TARGET_UNTOUCHED;
    self->n_events = 0;
    self->is_full = false;
    g_autoptr(TlInputs) inputs = tl_inputs_new();
    if (self->elf_path != NULL)
        tl_inputs_add(inputs, TL_INPUT_PROGRAM, self->elf_path);
    TlBufferClues clues = { 0 };
    g_autoptr(GError) failure = NULL;
    bool is_saved = gather_clues(self, &clues, &failure) && take(self, &clues, &failure);
    g_clear_pointer(&clues.symbols, tl_symbols_free);
    if (is_saved)
        return true;

    if (g_cancellable_is_cancelled(self->cancellable)) {
        g_clear_error(&failure);
        failure = g_error_new_literal(G_IO_ERROR, G_IO_ERROR_CANCELLED,
                                      _("The snapshot was cancelled, and nothing was saved."));
    }
    const char *warning = tl_probe_snapshot_get_warning(self);
    g_set_error(error, failure->domain, failure->code, "%s%s%s", failure->message, warning != NULL ? " " : "",
                warning != NULL ? warning : "");
    return false;
}
