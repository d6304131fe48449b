/* The traced system, as BTF events describe it. Takes events in the order of the input, be they lines or raw records,
 * sorts them, and tells the builder what follows from each. */
#pragma once

#include "tl-btf-names.h"
#include "tl-decoding.h"

typedef enum {
    TL_BTF_DIALECT_STANDARD,
    TL_BTF_DIALECT_FREERTOS,
    TL_BTF_DIALECT_PARALLELLA,
} TlBtfDialect;

/* An instance that is not a plain number is this plus the index of its name. */
#define TL_BTF_FIRST_NAMED_INSTANCE INT64_MIN

/* The body of an event's line, between its time and its note: a source did something to a target. */
typedef struct {
    const TlBtfAction *action;
    TlBtfName *source, *target;
    int64_t source_instance, instance;
} TlBtfBody;

/* How far an action's two words are BTF's own. */
typedef enum {
    TL_BTF_WORDING_KNOWN,
    TL_BTF_WORDING_FOREIGN,
    TL_BTF_WORDING_OF_UNKNOWN_TYPE, /* but the event is one of a process */
    TL_BTF_WORDING_GARBLED,         /* the event of a process or a runnable */
} TlBtfWording;

TlBtfWording tl_btf_action_get_wording(const TlBtfAction *self);

typedef struct TlBtfSystem TlBtfSystem;

/* Borrows @names. */
TlBtfSystem *tl_btf_system_new(TlDecoding *decoding, TlBtfNames *names);
void tl_btf_system_free(TlBtfSystem *self);

/* The first event of a task settles the dialect: it may reveal one, and later calls do nothing. */
void tl_btf_system_set_dialect(TlBtfSystem *self, TlBtfDialect dialect);

const TlBtfAction *tl_btf_system_get_action(TlBtfSystem *self, const TlBtfName *type, TlBtfName *event);

void tl_btf_system_add(TlBtfSystem *self, int64_t time_ns, const TlBtfBody *body, TlSlice note, TlPlace place);
bool tl_btf_system_finish(TlBtfSystem *self, GError **error);

/* Events are missing after those added so far: all becomes unknown. If time then starts again, it is counted on. */
void tl_btf_system_break(TlBtfSystem *self);

/* The same between the next event and the one before it in time, for an input whose clock goes on. */
void tl_btf_system_mark_hole(TlBtfSystem *self);

/* Time has jumped, so that sorting may mix events that lay far apart. */
void tl_btf_system_doubt_order(TlBtfSystem *self, TlPlace place);

/* Before the first event: goes on from where the previous file of a capture ended. */
void tl_btf_system_resume(TlBtfSystem *self, int64_t shift_ns);

/* What is added to the next event's time; or -1 after a gap, where that event decides it. */
int64_t tl_btf_system_get_shift(const TlBtfSystem *self);
