/* What OTF2’s events mean. All that is passed here has been checked. */
#pragma once

#include "tl-ez-run.h"
#include "tl-otf2-frames.h"

typedef struct {
    TlEntityId entity;
    const TlEzCall *call;
    TlState state;
    TlEzMeeting meeting;
} TlOtf2Name;

/* The fields that say what a library call was given, and what it returned. */
typedef enum {
    TL_OTF2_OBJECT,
    TL_OTF2_BLOCK,
    TL_OTF2_SIZE,
    TL_OTF2_COUNT,
    TL_OTF2_NEW_BLOCK,
    TL_OTF2_RESULT,
    TL_OTF2_MODEL,
    TL_OTF2_N_MEANINGS,
} TlOtf2Meaning;

/* A field that is not a text. */
typedef struct {
    TlField field;
    uint32_t member; /* of a metric, or TL_OTF2_NONE */
} TlOtf2Argument;

typedef struct {
    TlOtf2Action action;
    uint32_t id;
    size_t n_args;
    TlOtf2Argument *args;
    int places[TL_OTF2_N_MEANINGS]; /* indexes into `args`, or -1 */
} TlOtf2Type;

typedef struct {
    TlEzThread *model;
    char *sampler_name;           /* NULL for a true thread */
    GHashTable *sends, *receives; /* by request, until they finish */
    GHashTable *counters;
    int64_t collective_begin_ns; /* of the latest; 0 before the first */

    /* The latest call that has a role, for its Leave */
    const TlEzCall *call;
    TlEntityId call_object;
    int64_t call_bytes;
} TlOtf2Thread;

typedef struct {
    TlEzRun *run;
    TlOtf2Thread *thread;
    const TlOtf2Type *type;
    const TlOtf2Name *region; /* its first argument, if that is a name */
    uint32_t subject;
    TlEvent event;
} TlOtf2Draft;

TlOtf2Thread *tl_otf2_thread_new(TlEzThread *model, const char *sampler_name);
void tl_otf2_thread_free(TlOtf2Thread *self);

/* Adds the type to the builder. Returns NULL if it lacks the fields that its action needs. */
TlOtf2Type *tl_otf2_type_new(TlBuilder *builder, TlOtf2Action action, const char *name, const TlOtf2Argument *fields,
                             size_t n_fields);
void tl_otf2_type_free(TlOtf2Type *self);

/* Fills in the neutral part, logs the event, and does what follows from it. */
void tl_otf2_draft_apply(TlOtf2Draft *self);
