#include "tl-rtt-replies.h"

#include <glib/gi18n.h>
#include <string.h>

/* Returns where the text ends without its last word, which must be a number; or NULL. */
static const char *drop_number(const char *start, const char *end)
{
    const char *digits = end;
    while (digits > start && g_ascii_isdigit(digits[-1]))
        digits--;
    return digits < end && digits > start && digits[-1] == ' ' ? digits - 1 : NULL;
}

/* A line is "NUMBER: NAME SIZE FLAGS". The name comes from the target, and may be empty or hold spaces. */
static void read_channel(TlRttChannelList *list, const char *line, const char *end)
{
    if (list->n_items == TL_RTT_MOST_CHANNELS || !g_ascii_isdigit(*line))
        return;
    char *colon;
    guint64 number = g_ascii_strtoull(line, &colon, 10);
    if (number > G_MAXUINT8 || strncmp(colon, ": ", 2) != 0)
        return;
    const char *name = colon + 2;
    const char *flags = drop_number(name, end);
    if (flags == NULL || (end = drop_number(name, flags)) == NULL)
        return;
    TlRttChannel *channel = &list->items[list->n_items++];
    *channel = (TlRttChannel){ (unsigned)number };
    for (size_t i = 0; i < TL_RTT_NAME_SIZE && name + i < end; i++)
        channel->name[i] = g_ascii_isprint(name[i]) ? name[i] : '?';
}

void tl_rtt_channels_read(TlRttChannels *self, const char *text)
{
    self->up.n_items = self->down.n_items = 0;
    TlRttChannelList *list = NULL;
    for (const char *line = text, *end; *line != '\0'; line = end + (*end != '\0')) {
        end = line + strcspn(line, "\r\n");
        if (strncmp(line, "Up-channels:", strlen("Up-channels:")) == 0)
            list = &self->up;
        else if (strncmp(line, "Down-channels:", strlen("Down-channels:")) == 0)
            list = &self->down;
        else if (list != NULL)
            read_channel(list, line, end);
    }
}

const TlRttChannel *tl_rtt_channel_list_find(const TlRttChannelList *self, const char *name)
{
    for (size_t i = 0; name != NULL && i < self->n_items; i++)
        if (g_str_equal(self->items[i].name, name))
            return &self->items[i];
    guint64 number;
    bool is_number = name != NULL && g_ascii_string_to_unsigned(name, 10, 0, G_MAXUINT8, &number, NULL);
    for (size_t i = 0; is_number && i < self->n_items; i++)
        if (self->items[i].number == number)
            return &self->items[i];
    return NULL;
}

char *tl_rtt_channel_list_dup_text(const TlRttChannelList *self)
{
    GString *text = g_string_new(self->n_items == 0 ? _("none") : NULL);
    for (size_t i = 0; i < self->n_items; i++)
        g_string_append_printf(text, "%s%u “%s”", i > 0 ? ", " : "", self->items[i].number, self->items[i].name);
    return g_string_free(text, FALSE);
}

/* As far as there are bytes to tell. */
static bool may_begin_with(const char *text, size_t size, const char *start)
{
    return size == 0 || memcmp(text, start, MIN(size, strlen(start))) == 0;
}

TlBannerState tl_jlink_judge_banner(const char *text, size_t size)
{
    if (!may_begin_with(text, size, "SEGGER J-Link") && !may_begin_with(text, size, "ERROR"))
        return TL_BANNER_FOREIGN;
    if (size > 0 && text[size - 1] == '\n') {
        size_t start = size - 1;
        while (start > 0 && text[start - 1] != '\n')
            start--;
        if (may_begin_with(text + start, size - start, "Process:"))
            return TL_BANNER_WHOLE;
        if (may_begin_with(text + start, size - start, "ERROR"))
            return TL_BANNER_REFUSAL;
    }
    return size < TL_JLINK_MOST_BANNER_SIZE ? TL_BANNER_INCOMPLETE : TL_BANNER_FOREIGN;
}
