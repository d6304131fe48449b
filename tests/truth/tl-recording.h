/* A world's steps as the records of one format, less what life takes away. */
#pragma once

#include "tl-world.h"

typedef enum {
    SPOIL_LATE = 1 << 0, /* the recorder is started in a running system */
    SPOIL_RING = 1 << 1, /* only the newest records are kept, of each CPU */
    SPOIL_DROPS = 1 << 2,
    SPOIL_RESET = 1 << 3,
    SPOIL_EARLY = 1 << 4,
    SPOIL_WRAP = 1 << 5,    /* a 32-bit timer overflows */
    SPOIL_SYSTICK = 1 << 6, /* the timer repeats after 256 ticks */
    SPOIL_16_BITS = 1 << 7, /* it repeats after 16 ms */
    SPOIL_NO_READY = 1 << 8,
    SPOIL_NO_CALLS = 1 << 9, /* kernel objects and delays */
    SPOIL_NO_INTERRUPTS = 1 << 10,
    SPOIL_NO_HEAP = 1 << 11,
    SPOIL_NO_TICKS = 1 << 12,

    N_SPOILERS = 13,
    SPOIL_ANY = (1 << N_SPOILERS) - 1,
    SPOIL_TIMERS = SPOIL_WRAP | SPOIL_SYSTICK | SPOIL_16_BITS,
    SPOIL_ENDS = SPOIL_LATE | SPOIL_RING | SPOIL_EARLY,
} TlSpoilers;

enum {
    MOST_WORDS = 6,
};

/* It becomes exactly one event of the trace. All but `step`, `off_with` and `n_lost_before` is the writer's own. */
typedef struct {
    const TlStep *step;
    TlSpoilers off_with;
    unsigned code, n_words;
    int64_t words[MOST_WORDS];
    const char *text;
    unsigned n_lost_before; /* on its CPU, or on any if they share a buffer */
} TlRecord;

typedef struct TlWriter TlWriter;

typedef struct {
    const TlWriter *writer;
    TlSpoilers spoilers;
    TlWorld world;
    GArray *records; /* TlRecord */
    TlRange range;   /* from the first record to the last */
    GArray *gaps;    /* TlRange: records are missing between the two ends */
    int64_t n_lost;
    int64_t wrap_ns; /* when a 32-bit timer overflows, since the boot */
} TlRecording;

/* What a format can say at all. Other rules must not be answered wrongly, but may be left undecided. */
typedef enum {
    TELLS_LOSSES = 1 << 0,
    TELLS_DEADLOCKS = 1 << 1,
    TELLS_INVERSIONS = 1 << 2,
    TELLS_WAKERS = 1 << 3,
    TELLS_TICKS = 1 << 4,
    TELLS_EXITS = 1 << 5,      /* an interrupt's exit names it */
    TELLS_EVERY_LOCK = 1 << 6, /* also the end of a wait shows that it was for a lock */
} TlTells;

struct TlWriter {
    const char *name;
    TlKernel kernel;
    TlSpoilers spoilers; /* those that can happen to it */
    TlSpoilers always_spoiled;
    TlTells tells;
    const char *const *added_types; /* of the events that `save` adds, which are no records; may be NULL */
    bool has_buffer_per_cpu;
    bool has_one_cpu;
    bool has_nameless_interrupts;  /* so nothing is asked about them */
    bool keeps_states_over_losses; /* by the format's rules, until the task's next switch */

    /* Adds the records of all steps, with tl_recording_add(). */
    void (*describe)(TlRecording *recording);

    /* Writes the records that are left. Returns: (transfer full): the path to open, which lies in @folder. */
    char *(*save)(const TlRecording *recording, const char *folder);
};

extern const TlWriter tl_psf_truth_writer, tl_btf_truth_writer, tl_lttng_truth_writer, tl_ftrace_truth_writer;
extern const TlWriter tl_systemview_truth_writer, tl_old_systemview_truth_writer, tl_zephyr_truth_writer;

/* Picks spoilers, runs a world, and records it. */
void tl_recording_init(TlRecording *self, const TlWriter *writer, uint32_t seed);
void tl_recording_clear(TlRecording *self);

/* The arguments after @text are the code and then the words. */
#define tl_recording_add(self, step, off_with, text, ...)                                                              \
    tl_recording_add_words(self, step, off_with, text, (const int64_t[]){ __VA_ARGS__ },                               \
                           sizeof(int64_t[]){ __VA_ARGS__ } / sizeof(int64_t))
void tl_recording_add_words(TlRecording *self, const TlStep *step, TlSpoilers off_with, const char *text,
                            const int64_t *words, size_t n_words);

static inline TlRecord *tl_recording_get(const TlRecording *self, guint index)
{
    return &g_array_index(self->records, TlRecord, index);
}

/* Whether @range lies within the recording, with no record missing in it. */
bool tl_recording_covers(const TlRecording *self, TlRange range);

bool tl_recording_has_step(const TlRecording *self, TlStepKind kind);

/* Returns: (transfer full): the path of a new file in @folder. */
char *tl_save_file(const char *folder, const char *name, const void *data, size_t size);

const char *tl_spoiler_get_name(unsigned bit);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlRecording, tl_recording_clear)
