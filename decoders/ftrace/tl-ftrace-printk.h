/* trace_printk() records the address of its format and the bare arguments. The formats are in the file's header. */
#pragma once

#include "tl-cursor.h"

/* Returns: (transfer full): the formats of lines such as `0xc08a327c : "%s\n"`. @list may be NULL. */
GHashTable *tl_ftrace_printk_read(const char *list);

/* Appends the text, or the address if there is no such format. Without @arguments the format is the text. */
void tl_ftrace_printk_append(GHashTable *formats, uint64_t address, TlCursor *arguments, unsigned long_size,
                             GString *out);
