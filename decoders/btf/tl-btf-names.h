/* Every distinct word of a trace, stored once with all that it stands for. One look-up a field is then all the hashing
 * that a line needs. GHashTable would want a terminated copy of the field, and two calls through pointers. */
#pragma once

#include "tl-btf-words.h"
#include "tl-event.h"

typedef struct TlBtfAction TlBtfAction;
typedef struct TlBtfCaller TlBtfCaller;
typedef struct TlBtfCore TlBtfCore;
typedef struct TlBtfLabel TlBtfLabel;
typedef struct TlBtfProcess TlBtfProcess;

typedef struct TlBtfName TlBtfName;

/* The latest line that put a process on a core. */
typedef struct {
    const TlBtfName *core;
    int64_t time_ns, instance;
    uint64_t n_breaks; /* in the input before it */
} TlBtfArrival;

struct TlBtfName {
    TlSlice text;   /* terminated, unlike other texts */
    uint32_t index; /* counts the names from 0 */

    /* Known when a line is read */
    TlBtfName *mapped_entity, *mapped_type; /* what it stands for as a number in a table */
    TlBtfAction *latest_action;             /* as an event's name */
    TlBtfType process_type;                 /* TASK or ISR, once a line has had it as such a target */
    TlBtfArrival arrivals[2];               /* by `resume`, and by `start` */
    bool has_gone_back;                     /* a later line on the same core had an earlier time */
    uint64_t back_line;                     /* where, or 0 */

    /* Known when its events are applied, in the order of time */
    TlBtfProcess *process;
    TlBtfCore *core;
    TlBtfCaller *caller;
    TlBtfLabel *label;
    TlEntityId region, object;
    TlEntityId giver; /* as an object: who gave it after the latest wait for it */
    TlEntityId actor; /* as a runnable or a stimulus: the process that last started or triggered it */
    bool is_in_event; /* a line so far has had it as its source or target */
    bool is_declared_core;
};

typedef struct TlBtfNames TlBtfNames;

TlBtfNames *tl_btf_names_new(void);
void tl_btf_names_free(TlBtfNames *self);

/* The name with that text, made on first use. It lasts as long as the table. */
TlBtfName *tl_btf_names_get(TlBtfNames *self, TlSlice text);

/* The same for @prefix followed by @text. */
TlBtfName *tl_btf_names_get_joined(TlBtfNames *self, const char *prefix, TlSlice text);
