/* Turns the packets of one kernel into events, and tells the tracker what they mean. */
#pragma once

#include "tl-decoding.h"
#include "tl-sv-record.h"

typedef struct TlSvInterpreter TlSvInterpreter;

TlSvInterpreter *tl_sv_interpreter_new(TlDecoding *decoding, unsigned first_cpu, unsigned n_cores);
void tl_sv_interpreter_free(TlSvInterpreter *self);

/* A preamble's packet has its effects, but is not logged. */
void tl_sv_interpreter_apply(TlSvInterpreter *self, const TlSvRecord *record);

/* Events are missing: forgets all but names and priorities. */
void tl_sv_interpreter_break(TlSvInterpreter *self, int64_t time_ns);

void tl_sv_interpreter_finish(TlSvInterpreter *self, int64_t time_ns);

/* The rest is for the preambles of a kernel with one core. */

const TlSvInit *tl_sv_interpreter_get_init(const TlSvInterpreter *self);

/* Whether no interrupt runs, the task is not about to leave, and the scheduler is not held. */
bool tl_sv_interpreter_is_calm(const TlSvInterpreter *self);

/* The code of the switch that gave the core to its present task or to idling, and that task's ID; or 0. */
uint32_t tl_sv_interpreter_get_switch(const TlSvInterpreter *self, uint32_t *id);

/* Returns false if the task with that ID has been deleted. */
bool tl_sv_interpreter_get_priority(TlSvInterpreter *self, uint32_t id, int32_t *priority);
