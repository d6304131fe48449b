/* Readers of what RTT servers say: OpenOCD's list of channels, and J-Link's banner. Both take any bytes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    TL_RTT_MOST_CHANNELS = 64, /* in each direction */
    TL_RTT_NAME_SIZE = 32,     /* a longer name is cut */
    TL_JLINK_MOST_BANNER_SIZE = 1024,
};

typedef struct {
    unsigned number;
    char name[TL_RTT_NAME_SIZE + 1]; /* printable ASCII */
} TlRttChannel;

typedef struct {
    TlRttChannel items[TL_RTT_MOST_CHANNELS];
    size_t n_items;
} TlRttChannelList;

typedef struct {
    TlRttChannelList up, down; /* to the host, and from it */
} TlRttChannels;

/* From the result of "rtt channels". Lines of another shape are skipped. */
void tl_rtt_channels_read(TlRttChannels *self, const char *text);

/* The first that has @name, or else has that as its number; or NULL. */
const TlRttChannel *tl_rtt_channel_list_find(const TlRttChannelList *self, const char *name);

/* Returns: (transfer full): such as "0 “Terminal”, 1 “Log”". */
char *tl_rtt_channel_list_dup_text(const TlRttChannelList *self);

typedef enum {
    TL_BANNER_INCOMPLETE,
    TL_BANNER_WHOLE,
    TL_BANNER_REFUSAL, /* its last line tells of an error */
    TL_BANNER_FOREIGN,
} TlBannerState;

/* What the first @size bytes of a connection are. Ask again after each byte, so as to read none of the board's. */
TlBannerState tl_jlink_judge_banner(const char *text, size_t size);
