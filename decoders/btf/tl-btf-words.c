#include "tl-btf-words.h"

static const TlBtfTypeInfo types[] = {
    { "T", TL_BTF_TYPE_TASK, "task" },
    { "THR", TL_BTF_TYPE_TASK, "task" },
    { "I", TL_BTF_TYPE_ISR, "isr" },
    { "ISR", TL_BTF_TYPE_ISR, "isr" },
    { "R", TL_BTF_TYPE_RUNNABLE, "runnable" },
    { "SYSC", TL_BTF_TYPE_RUNNABLE, "runnable" },
    { "STI", TL_BTF_TYPE_STIMULUS, "stimulus" },
    { "SIG", TL_BTF_TYPE_SIGNAL, "signal" },
    { "EVENT", TL_BTF_TYPE_OS_EVENT, "event" },
    { "SEM", TL_BTF_TYPE_SEMAPHORE, "semaphore" },
    { "C", TL_BTF_TYPE_CORE, "core" },
    { "SCHED", TL_BTF_TYPE_OTHER, "scheduler" },
    { "SIM", TL_BTF_TYPE_OTHER, "simulation" },
    { "SYS", TL_BTF_TYPE_OTHER, "system" },
    { "IB", TL_BTF_TYPE_OTHER, "block" },
    { "ECU", TL_BTF_TYPE_OTHER, "ecu" },
    { "P", TL_BTF_TYPE_OTHER, "processor" },
    { "Processor", TL_BTF_TYPE_OTHER, "processor" },
    { "M", TL_BTF_TYPE_OTHER, "memory" },
};

static const struct {
    const char *word;
    TlBtfVerb verb;
} verbs[] = {
    { "activate", TL_BTF_VERB_ACTIVATE },
    { "start", TL_BTF_VERB_START },
    { "preempt", TL_BTF_VERB_PREEMPT },
    { "resume", TL_BTF_VERB_RESUME },
    { "wait", TL_BTF_VERB_WAIT },
    { "release", TL_BTF_VERB_RELEASE },
    { "release_parking", TL_BTF_VERB_RELEASE },
    { "poll", TL_BTF_VERB_POLL },
    { "run", TL_BTF_VERB_RUN },
    { "park", TL_BTF_VERB_PARK },
    { "poll_parking", TL_BTF_VERB_POLL_PARKING },
    { "terminate", TL_BTF_VERB_TERMINATE },
    { "mtalimitexceeded", TL_BTF_VERB_REFUSE },
    { "mtalimitexceded", TL_BTF_VERB_REFUSE },
    { "mpalimitexceeded", TL_BTF_VERB_REFUSE },
    { "suspend", TL_BTF_VERB_SUSPEND },
    { "read", TL_BTF_VERB_ACCESS },
    { "write", TL_BTF_VERB_ACCESS },
    { "wait_event", TL_BTF_VERB_AWAIT },
    { "clear_event", TL_BTF_VERB_TAKE },
    { "set_event", TL_BTF_VERB_GIVE },
    { "waiting", TL_BTF_VERB_AWAIT },
    { "assigned", TL_BTF_VERB_TAKE },
    { "released", TL_BTF_VERB_GIVE },
};

static const char *const marks[] = {
    /* Processes */
    "interrupt_suspended", "deadline", "nowait", "boundedmigration", "phasemigration", "fullmigration",
    "enforcedmigration",
    /* Semaphores */
    "requestsemaphore", "exclusivesemaphore", "increment", "queued", "decrement", "ready", "free", "used", "full",
    "overfull", "lock", "lock_used", "unlock", "unlock_full",
    /* Schedulers */
    "schedule", "schedulepoint", "processactivate", "processpolling", "processterminate", "finalize",
    /* Cores */
    "execute", "idle", "execute_idle", "idle_execution", "execute_waiting", "wait_postexecution", "set_frequence",
    "set_frequency",
    /* Stimuli, simulations and recordings */
    "trigger", "tag", "description", "error", "stop"
};

const TlBtfTypeInfo *tl_btf_type_find(TlSlice word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (tl_slice_is_in_any_case(word, types[i].word))
            return &types[i];
    return NULL;
}

TlBtfVerb tl_btf_verb_find(TlSlice word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        if (tl_slice_is_in_any_case(word, verbs[i].word))
            return verbs[i].verb;
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (tl_slice_is_in_any_case(word, marks[i]))
            return TL_BTF_VERB_MARK;
    return TL_BTF_VERB_UNKNOWN;
}

bool tl_btf_verb_may_go_on(TlSlice word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(verbs) + G_N_ELEMENTS(marks); i++) {
        const char *other = i < G_N_ELEMENTS(verbs) ? verbs[i].word : marks[i - G_N_ELEMENTS(verbs)];
        if (strlen(other) > word.size && g_ascii_strncasecmp(other, word.data, word.size) == 0)
            return true;
    }
    return false;
}

static size_t count_common_end(TlSlice word, TlSlice other)
{
    size_t count = 0;
    while (count < MIN(word.size, other.size) &&
           g_ascii_tolower(word.data[word.size - 1 - count]) == other.data[other.size - 1 - count])
        count++;
    return count;
}

bool tl_btf_verb_ends_with(TlSlice word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        if (count_common_end(word, tl_slice(verbs[i].word)) == word.size)
            return true;
    return false;
}

bool tl_btf_verb_is_garbled(TlSlice word)
{
    for (size_t i = 0; i < word.size; i++)
        if (g_ascii_iscntrl(word.data[i]))
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(verbs) && verbs[i].verb <= TL_BTF_VERB_SUSPEND; i++) {
        TlSlice other = tl_slice(verbs[i].word);
        size_t n_same = 0;
        while (n_same < MIN(word.size, other.size) && g_ascii_tolower(word.data[n_same]) == other.data[n_same])
            n_same++;
        n_same += count_common_end(word, other);
        size_t length = g_utf8_strlen(word.data, (gssize)word.size);
        if (n_same >= word.size || n_same + 1 >= MAX(length, other.size))
            return true;
    }
    return false;
}
