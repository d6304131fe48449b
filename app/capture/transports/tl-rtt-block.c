#include "tl-rtt-block.h"

#include <inttypes.h>

/* In words. The signature and the numbers of up and down channels come first, and then a descriptor for each. */
enum {
    N_UP_WORD = 4,
    N_DOWN_WORD = 5,
    HEAD_WORDS = 6,

    NAME_WORD = 0,
    SIZE_WORD = 2,
    DESCRIPTOR_WORDS = 6,
};

/* "SEGGER RTT". OpenOCD's RTT is for little-endian targets of 32 bits. */
static const uint32_t signature[] = { 0x47474553, 0x52205245, 0x5454 };

static bool read_memory(TlTcl *tcl, uint64_t address, unsigned n_bits, uint32_t *values, size_t n_values,
                        GCancellable *cancellable, GError **error)
{
    g_autofree char *text =
        tl_tcl_run(tcl, cancellable, error, "read_memory 0x%" PRIx64 " %u %zu", address, n_bits, n_values);
    char *next = text;
    for (size_t i = 0; text != NULL && i < n_values; i++)
        values[i] = (uint32_t)g_ascii_strtoull(next, &next, 16);
    return text != NULL;
}

bool tl_rtt_block_find(TlTcl *tcl, uint64_t start, uint64_t size, uint64_t *address, GCancellable *cancellable,
                       GError **error)
{
    uint32_t words[(TL_RTT_SEARCH_STEP + TL_RTT_SIGNATURE_SIZE) / 4];
    for (uint64_t offset = -start % 4; offset + sizeof signature <= size; offset += TL_RTT_SEARCH_STEP) {
        size_t n_words = MIN(size - offset, sizeof words) / 4;
        if (!read_memory(tcl, start + offset, 32, words, n_words, cancellable, error))
            return false;
        for (size_t i = 0; i + G_N_ELEMENTS(signature) <= n_words; i++) {
            *address = start + offset + 4 * i;
            if (memcmp(&words[i], signature, sizeof signature) == 0)
                return true;
        }
    }
    return tl_probe_fail(error, TL_PROBE_ERROR_NO_BUFFER, "no control block");
}

/* A name that cannot be read stays empty. */
static bool read_name(TlTcl *tcl, uint32_t address, TlRttChannel *channel, GCancellable *cancellable, GError **error)
{
    uint32_t bytes[TL_RTT_NAME_SIZE] = { 0 };
    g_autoptr(GError) failure = NULL;
    if (address != 0 && !read_memory(tcl, address, 8, bytes, TL_RTT_NAME_SIZE, cancellable, &failure) &&
        !g_error_matches(failure, TL_PROBE_ERROR, TL_PROBE_ERROR_REFUSED)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    for (size_t i = 0; i < TL_RTT_NAME_SIZE && bytes[i] != 0; i++)
        channel->name[i] = (char)(g_ascii_isprint(bytes[i]) ? bytes[i] : '?');
    return true;
}

static bool read_list(TlTcl *tcl, uint64_t address, size_t n_channels, TlRttChannelList *list,
                      GCancellable *cancellable, GError **error)
{
    uint32_t words[TL_RTT_MOST_CHANNELS * DESCRIPTOR_WORDS];
    n_channels = MIN(n_channels, TL_RTT_MOST_CHANNELS);
    list->n_items = 0;
    if (n_channels > 0 && !read_memory(tcl, address, 32, words, n_channels * DESCRIPTOR_WORDS, cancellable, error))
        return false;
    for (size_t i = 0; i < n_channels; i++) {
        const uint32_t *descriptor = &words[i * DESCRIPTOR_WORDS];
        if (descriptor[SIZE_WORD] == 0)
            continue;
        TlRttChannel *channel = &list->items[list->n_items++];
        *channel = (TlRttChannel){ (unsigned)i };
        if (!read_name(tcl, descriptor[NAME_WORD], channel, cancellable, error))
            return false;
    }
    return true;
}

bool tl_rtt_block_read_channels(TlTcl *tcl, uint64_t address, TlRttChannels *channels, GCancellable *cancellable,
                                GError **error)
{
    uint32_t head[HEAD_WORDS];
    if (!read_memory(tcl, address, 32, head, HEAD_WORDS, cancellable, error))
        return false;
    uint64_t up_address = address + sizeof head;
    uint64_t down_address = up_address + (uint64_t)head[N_UP_WORD] * DESCRIPTOR_WORDS * 4;
    return read_list(tcl, up_address, head[N_UP_WORD], &channels->up, cancellable, error) &&
           read_list(tcl, down_address, head[N_DOWN_WORD], &channels->down, cancellable, error);
}
