/* BTF's vocabulary: the types of target, and the names of events. Both are compared without regard to case. */
#pragma once

#include "tl-slice.h"

typedef enum {
    TL_BTF_TYPE_OTHER,
    TL_BTF_TYPE_TASK,
    TL_BTF_TYPE_ISR,
    TL_BTF_TYPE_RUNNABLE,
    TL_BTF_TYPE_STIMULUS,
    TL_BTF_TYPE_SIGNAL,
    TL_BTF_TYPE_OS_EVENT,
    TL_BTF_TYPE_SEMAPHORE,
    TL_BTF_TYPE_CORE,
} TlBtfType;

typedef struct {
    const char *word;
    TlBtfType type;
    const char *field; /* what the event log calls such a target */
} TlBtfTypeInfo;

/* NULL for a word that no version or producer is known to use. */
const TlBtfTypeInfo *tl_btf_type_find(TlSlice word);

typedef enum {
    TL_BTF_VERB_UNKNOWN,
    TL_BTF_VERB_MARK, /* known, and only logged */
    TL_BTF_VERB_ACTIVATE,
    TL_BTF_VERB_START,
    TL_BTF_VERB_PREEMPT,
    TL_BTF_VERB_RESUME,
    TL_BTF_VERB_WAIT,
    TL_BTF_VERB_RELEASE,
    TL_BTF_VERB_POLL,
    TL_BTF_VERB_RUN,
    TL_BTF_VERB_PARK,
    TL_BTF_VERB_POLL_PARKING,
    TL_BTF_VERB_TERMINATE,
    TL_BTF_VERB_REFUSE,  /* an activation, since too many are pending */
    TL_BTF_VERB_SUSPEND, /* of a runnable */
    TL_BTF_VERB_ACCESS,  /* of a signal */
    TL_BTF_VERB_AWAIT,   /* this and the next two: of a semaphore or an OS event */
    TL_BTF_VERB_TAKE,
    TL_BTF_VERB_GIVE,
    TL_BTF_N_VERBS,
} TlBtfVerb;

TlBtfVerb tl_btf_verb_find(TlSlice word);

/* Whether @word is also the start of a longer event's name, as "wait" is. */
bool tl_btf_verb_may_go_on(TlSlice word);

/* Whether @word is the end of the name of an event that changes something, or all of it. */
bool tl_btf_verb_ends_with(TlSlice word);

/* Whether an unknown @word is such a name with a stretch left out or one character wrong, or is no word at all. */
bool tl_btf_verb_is_garbled(TlSlice word);
