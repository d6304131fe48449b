/* Gives each record its meaning: logs it with named arguments and a neutral kind, and lets it play its role in names,
 * states and regions. */
#pragma once

#include "tl-builder.h"
#include "tl-psf-record.h"
#include "tl-symbols.h"

typedef struct TlPsfInterpreter TlPsfInterpreter;

/* @header is borrowed, and may change to one that can join it. @symbols is borrowed, and may be NULL. */
TlPsfInterpreter *tl_psf_interpreter_new(TlBuilder *builder, const TlPsfHeader *header, TlSymbols *symbols);
void tl_psf_interpreter_free(TlPsfInterpreter *self);

/* Takes in the tables of the header, which was read from @data. */
void tl_psf_interpreter_read_tables(TlPsfInterpreter *self, const uint8_t *data, bool is_dump);

/* Records come in time order. */
void tl_psf_interpreter_apply(TlPsfInterpreter *self, const TlPsfRecord *record, int64_t time_ns);

/* Events of that core are missing after @time_ns. */
void tl_psf_interpreter_break(TlPsfInterpreter *self, unsigned core, int64_t time_ns);

void tl_psf_interpreter_finish(TlPsfInterpreter *self, int64_t time_ns);
