/* Remembers a trace's ELF file in its stored view, and brings it back. A file that has been built anew would give wrong
 * names, so it is used again only while its bytes are the same. */
#pragma once

#include "tl-options.h"
#include "tl-view-store.h"

typedef struct {
    void (*reload)(void *owner); /* the option "elf" has changed */
    void (*tell)(void *owner);   /* there is a notice */
} TlSymbolsMemoryFuncs;

typedef struct TlSymbolsMemory TlSymbolsMemory;

/* Borrows @store and @options. An ELF file among those counts as the user's choice. */
TlSymbolsMemory *tl_symbols_memory_new(TlViewStore *store, TlOptions *options, const TlSymbolsMemoryFuncs *funcs,
                                       void *owner);
void tl_symbols_memory_free(TlSymbolsMemory *self);

/* Call this whenever a load begins. */
void tl_symbols_memory_reset(TlSymbolsMemory *self);

/* The user has set the option "elf", or cleared it. That overrules what is remembered. */
void tl_symbols_memory_note_choice(TlSymbolsMemory *self);

/* Why the remembered file is not used, or NULL. */
const char *tl_symbols_memory_get_notice(const TlSymbolsMemory *self);
