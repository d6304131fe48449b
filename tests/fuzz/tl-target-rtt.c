#include "tl-target-rtt.h"

#include "tl-registry.h"
#include "tl-rtt-replies.h"

static void check_list(const TlRttChannelList *list)
{
    g_assert_true(list->n_items <= TL_RTT_MOST_CHANNELS);
    for (size_t i = 0; i < list->n_items; i++)
        g_assert_cmpstr(tl_rtt_channel_list_find(list, list->items[i].name)->name, ==, list->items[i].name);
    g_autofree char *text = tl_rtt_channel_list_dup_text(list);
    g_assert_true(g_utf8_validate(text, -1, NULL) && strpbrk(text, "\033\r\n") == NULL);
}

static void cut_into_pieces(const TlRecorder *recorder, const uint8_t *data, size_t size)
{
    TlCoreLayout layout = { 0 };
    for (size_t offset = 0; offset < size;) {
        TlStreamPiece piece = recorder->measure_piece(data + offset, size - offset, offset > 0 ? &layout : NULL);
        if (piece.kind == TL_PIECE_INCOMPLETE || (piece.kind == TL_PIECE_UNKNOWN && offset == 0))
            return;
        g_assert_true(piece.size > 0 && piece.size <= size - offset);
        layout = piece.kind == TL_PIECE_HEADER ? piece.layout : layout;
        g_assert_true(layout.n_streams > 0);
        offset += piece.size;
    }
}

void tl_target_run_rtt(const TlTarget *self G_GNUC_UNUSED, const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size > 0 ? (const char *)data : "", size);
    TlRttChannels channels;
    tl_rtt_channels_read(&channels, text);
    check_list(&channels.up);
    check_list(&channels.down);

    for (size_t n_read = 1; n_read <= size && tl_jlink_judge_banner((const char *)data, n_read) == TL_BANNER_INCOMPLETE;
         n_read++)
        g_assert_true(n_read < TL_JLINK_MOST_BANNER_SIZE);

    cut_into_pieces(tl_registry_find_recorder("percepio"), data, size);
}
