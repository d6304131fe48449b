/* The threads of a traced program: each one’s stack of regions, the state that follows from it, and its CPU. */
#pragma once

#include "tl-builder.h"
#include "tl-ez-calls.h"

typedef struct {
    size_t index;
    char *name;
    TlEntityId entity; /* none until it has a thread */
    TlEntityId heap;
    TlEntityId meeting_places[TL_EZ_N_MEETINGS]; /* the objects that stand for them, made on first use */
    TlEntityId *collectives;                     /* the one for TL_EZ_MEETS_RANKS, which all processes share */
    GHashTable *objects;
    GHashTable *counter_names; /* a set */
} TlEzProcess;

TlEzProcess *tl_ez_process_new(size_t index, const char *name, TlEntityId *collectives);
void tl_ez_process_free(TlEzProcess *self);

TlEntityId tl_ez_process_get_heap(TlEzProcess *self, TlBuilder *builder);

/* The lock or other object at @address, made on first use. When the trace has too many, it is none, with a warning. */
TlEntityId tl_ez_process_get_object(TlEzProcess *self, TlBuilder *builder, const TlEzObjectClass *object_class,
                                    uint64_t address);

/* Samples can put several threads on one CPU at once. */
typedef struct {
    TlEntityId entity;
    GQueue running, in_syscall; /* of TlEzThread, the latest first */
} TlEzCpu;

typedef struct {
    TlBuilder *builder;
    TlEzProcess *process;
    TlEntityId task;
    TlState state; /* NONE outside its life */
    TlEzCpu *cpu;

    struct TlEzFrame *frames;
    size_t depth, capacity;
    GHashTable *n_open; /* by key, over the lowest `n_counted` frames */
    size_t n_counted;
    GQueue *queue; /* of `cpu`, where `link` is */
    GList link;
} TlEzThread;

/* A key says which calls of tl_ez_thread_close() can close a region. It is the region’s entity, or this. */
#define TL_EZ_USER_KEY ((TlEntityId)TL_MAX_ENTITIES)

/* With @name as NULL it only stands for a source of records in the process, and its task is none. */
TlEzThread *tl_ez_thread_new(TlBuilder *builder, TlEzProcess *process, const char *name, const char *id);
void tl_ez_thread_free(TlEzThread *self);

/* Call it for each record, before what follows from the record. */
void tl_ez_thread_live(TlEzThread *self, int64_t time_ns);

/* With @state as NONE, the thread keeps the state that it has. */
void tl_ez_thread_open(TlEzThread *self, int64_t time_ns, TlEntityId region, TlEntityId key, TlState state,
                       TlEzMeeting meeting);

/* Closes the innermost region with that key, if there is one, and all that were opened after it. */
void tl_ez_thread_close(TlEzThread *self, int64_t time_ns, TlEntityId key);

/* None if no region is open. */
TlEntityId tl_ez_thread_get_innermost_key(const TlEzThread *self);

void tl_ez_thread_move(TlEzThread *self, int64_t time_ns, TlEzCpu *cpu);

/* Ends its life, and closes its regions. Unless it @ends_calls, as a recorded end does, they are only cut off. */
void tl_ez_thread_end(TlEzThread *self, int64_t time_ns, bool ends_calls);

/* The same for a thread whose further records were not read: its regions are left unfinished. */
void tl_ez_thread_abandon(TlEzThread *self, int64_t time_ns);
