/* Tells the builder and the RTOS tracker what each record means. */
#pragma once

#include "tl-decoding.h"
#include "tl-zephyr-record.h"

enum {
    TL_ZEPHYR_MOST_CORES = 16,
};

typedef struct TlZephyrInterpreter TlZephyrInterpreter;

TlZephyrInterpreter *tl_zephyr_interpreter_new(TlDecoding *decoding, unsigned n_cores);
void tl_zephyr_interpreter_free(TlZephyrInterpreter *self);

/* A TlZephyrRecordFunc. Records come in time order. */
void tl_zephyr_interpreter_apply(TlZephyrRecord *record, void *interpreter);

/* @end stands for what follows the last event of a core. Only its core, its offset and its gap count. */
void tl_zephyr_interpreter_end_core(TlZephyrInterpreter *self, TlZephyrRecord end);

void tl_zephyr_interpreter_finish(TlZephyrInterpreter *self);
