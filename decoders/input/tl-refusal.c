#include "tl-refusal.h"

#include "tl-cursor.h"
#include "tl-encoding.h"
#include "tl-itm-packets.h"
#include "tl-itm.h"
#include "tl-registry.h"

#include <glib/gi18n.h>

enum {
    SAMPLE_SIZE = 64 << 10,
    XML_START_SIZE = 4096,
    THREADX_ID = 0x54585442, /* TX_TRACE_VALID in its tx_trace.h */
    ELF_TYPE_OFFSET = 16,
    ELF_TYPE_CORE = 4,
};

static bool starts_with(const TlHead *head, const char *signature)
{
    return tl_slice_skip(&(TlSlice){ (const char *)head->data, head->size }, signature);
}

/* The header's second word is the mask of the timer's valid bits. */
static bool is_threadx_at(const TlHead *head, size_t offset)
{
    for (int order = 0; order < 2; order++) {
        TlCursor cursor = { head->data, head->size, offset, .big_endian = order };
        bool has_id = tl_cursor_read_uint(&cursor, 4) == THREADX_ID;
        uint64_t mask = tl_cursor_read_uint(&cursor, 4);
        if (has_id && (offset == 0 || (mask >= UINT16_MAX && (mask & (mask + 1)) == 0)))
            return true;
    }
    return false;
}

static bool holds_threadx(const TlHead *head)
{
    for (size_t offset = 0; offset < head->size; offset += 4)
        if ((head->data[offset] == 'T' || head->data[offset] == 'B') && is_threadx_at(head, offset))
            return true;
    return false;
}

/* Its layout is not published, so this goes by the maker's names in an XML file. */
static bool is_tracealyzer_session(const TlHead *head)
{
    g_autoptr(TlEncoding) encoding = tl_encoding_new(head->data, head->size);
    TlSlice text = tl_encoding_convert_stream(encoding, head->data, MIN(head->size, XML_START_SIZE));
    tl_slice_skip(&text, "\ufeff");
    if (!tl_slice_skip(&text, "<"))
        return false;
    g_autofree char *lower = g_ascii_strdown(text.data, (gssize)text.size);
    return strstr(lower, "tracealyzer") != NULL || strstr(lower, "percepio") != NULL;
}

/* A Cortex-M's vector table: the top of the stack, then the odd addresses of the reset, NMI and fault handlers. */
static bool is_vector_table(const TlHead *head)
{
    TlCursor cursor = { head->data, head->size };
    uint64_t stack = tl_cursor_read_uint(&cursor, 4), reset = tl_cursor_read_uint(&cursor, 4);
    bool is_table = stack % 4 == 0 && stack >= 0x10000000 && stack < 0x40000000 && reset % 2 == 1;
    for (int i = 0; i < 2; i++) {
        uint64_t handler = tl_cursor_read_uint(&cursor, 4);
        is_table &= handler == 0 || (handler % 2 == 1 && handler >> 24 == reset >> 24);
    }
    return is_table && !cursor.overrun;
}

static bool is_elf_core(const TlHead *head)
{
    return starts_with(head, "\177ELF") && head->size > ELF_TYPE_OFFSET + 1 &&
           head->data[ELF_TYPE_OFFSET] + head->data[ELF_TYPE_OFFSET + 1] == ELF_TYPE_CORE;
}

static const char *get_threadx_advice(void)
{
    return _("This is a ThreadX event trace, which Tracelane does not read. Open it in TraceX, or record the board "
             "with SEGGER’s SystemView recorder.");
}

static const char *get_tracealyzer_advice(void)
{
    return _("This looks like a session or project of Tracealyzer, which only that program reads. Open the recorder’s "
             "own data instead: the .psf stream, or the .bin or .hex dump of its buffer.");
}

const char *tl_refusal_find_by_signature(const TlHead *head)
{
    if (!head->at_start)
        return NULL;
    if (starts_with(head, "PERFILE2") || starts_with(head, "2ELIFREP") || starts_with(head, "PERFFILE"))
        return _("This is perf’s own perf.data format. Convert it with “perf data convert --to-ctf FOLDER”, and open "
                 "that folder.");
    if (is_threadx_at(head, 0))
        return get_threadx_advice();
    if (is_tracealyzer_session(head))
        return get_tracealyzer_advice();
    return NULL;
}

static const char *find_advice(const TlHead *head, size_t sample_size)
{
    if (is_elf_core(head))
        return _("This is an ELF core file, and the memory in it holds no recorder’s buffer. Check that the recorder "
                 "had started, and that the file includes the RAM that holds its buffer.");
    if (starts_with(head, "\177ELF"))
        return _("This is an ELF program, not a trace. To take names from it, open its trace with --elf "
                 "FILE, or drop it on the window while the trace is open.");
    if (is_vector_table(head) || starts_with(head, "UF2\n"))
        return _("This looks like a firmware image, not a trace. A recorder’s buffer is in RAM: run the firmware, and "
                 "then take a snapshot or record a stream.");
    if (holds_threadx(head))
        return get_threadx_advice();
    if (tl_itm_is_likely(head->data, sample_size))
        return _("This is ITM output from an SWO pin, with no trace header on any port. Enable the recorder’s port, "
                 "start recording, and then reset the board.");
    return NULL;
}

static char *dup_unknown_message(const TlHead *head, bool is_fragment)
{
    g_autofree char *titles = tl_registry_dup_titles();
    if (is_fragment)
        return g_strdup_printf(
            _("The format is not recognised: no trace header was found. If this is a capture that began in "
              "mid-stream, record again from before the board starts tracing. Tracelane reads: %s."),
            titles);
    g_content_type_get_mime_dirs(); /* GLib 2.74 leaks its tables if it first looks for these later */
    g_autofree char *type = g_content_type_guess(NULL, head->data, head->size, NULL);
    if (g_content_type_is_unknown(type))
        return g_strdup_printf(
            _("The format is not recognised: no trace header and no recorder’s buffer was found. If this is a dump of "
              "memory, save the RAM that holds the buffer, after the recorder has started. If it is a capture, check "
              "the link’s speed. Tracelane reads: %s."),
            titles);
    /* A boot banner passes for a diff. */
    g_autofree char *looks =
        g_content_type_get_description(g_content_type_is_a(type, "text/plain") ? "text/plain" : type);
    return g_strdup_printf(_("The format is not recognised: no trace header was found, and it looks like this: %s. "
                             "Tracelane reads: %s."),
                           looks, titles);
}

GError *tl_refusal_new(const TlHead *head, const char *path)
{
    size_t sample_size = MIN(head->size, SAMPLE_SIZE);
    bool is_fragment = tl_registry_match_fragment(head->data, sample_size) != NULL;
    const char *advice = is_fragment ? NULL : find_advice(head, sample_size);
    if (!is_fragment && tl_itm_is_in_tpiu_frames(head->data, sample_size))
        advice = tl_itm_get_tpiu_advice();
    if (path != NULL && g_str_has_suffix(path, ".psfs")) /* no signature is known for these */
        advice = get_tracealyzer_advice();
    if (advice != NULL)
        return g_error_new_literal(TL_DECODE_ERROR, TL_DECODE_ERROR_UNSUPPORTED, advice);
    g_autofree char *message = dup_unknown_message(head, is_fragment);
    return g_error_new_literal(TL_DECODE_ERROR, TL_DECODE_ERROR_UNRECOGNIZED, message);
}
