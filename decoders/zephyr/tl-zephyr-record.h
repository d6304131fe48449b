/* An event on its way from the framer, through the clock and the lookahead, to the interpreter. */
#pragma once

#include "tl-zephyr-chain.h"

/* Why events are missing before a record. Of several causes, the later here is told. */
typedef enum {
    TL_ZEPHYR_NO_GAP,
    TL_ZEPHYR_GAP_OVERFLOW,
    TL_ZEPHYR_GAP_PAUSE,
    TL_ZEPHYR_GAP_DISCARDED,
    TL_ZEPHYR_GAP_DAMAGE,
    TL_ZEPHYR_GAP_CLOCK,
    TL_ZEPHYR_GAP_LINK,
    TL_ZEPHYR_GAP_RESET,
    TL_ZEPHYR_GAP_FILES,
} TlZephyrGap;

typedef struct {
    uint32_t address; /* 0 for none */
    char name[TL_ZEPHYR_NAME_SIZE];
} TlZephyrWho;

/* What a stream has shown about its kernel and its port. These numbers are stored. */
typedef enum {
    TL_ZEPHYR_SENDS_WAKE_UPS = 1 << 0,
    TL_ZEPHYR_SENDS_SWITCH_INS = 1 << 1,
    TL_ZEPHYR_SENDS_TRACER_SWITCH_INS = 1 << 2,
    TL_ZEPHYR_SENDS_EXITS = 1 << 3,
} TlZephyrHabits;

typedef struct {
    const TlZephyrType *type;
    uint64_t offset, stamp;
    uint32_t size, payload_size;
    TlZephyrHeader header;
    uint8_t core;
    TlZephyrGap gap;
    uint32_t n_lost; /* in that gap, if the stream says */

    /* From the clock */
    int64_t time_ns;
    int64_t longest_step_ns; /* before it */
    bool is_time_plain;      /* it is the stamp's own, and was not moved to keep the order */

    /* From the lookahead */
    TlZephyrHabits habits;
    TlZephyrWho runner;    /* has the CPU, though no switch-in has said so */
    bool is_in_loss;       /* events around it are missing, so it proves nothing */
    bool ends_interrupts;  /* it is the last of an interrupt that has no exit */
    bool is_preemption;    /* of a thread that was about to sleep */
    bool is_self_standing; /* nothing before it had to wait for it */

    uint8_t payload[TL_ZEPHYR_MOST_PAYLOAD];
} TlZephyrRecord;

typedef void (*TlZephyrRecordFunc)(TlZephyrRecord *record, void *data);

static inline uint32_t tl_zephyr_record_get_word(const TlZephyrRecord *self, size_t index)
{
    return tl_zephyr_read_word(self->payload + 4 * index);
}

/* For a record whose subject is a task. */
static inline TlZephyrWho tl_zephyr_record_get_thread(const TlZephyrRecord *self)
{
    TlZephyrWho who = { tl_zephyr_record_get_word(self, 0) };
    memcpy(who.name, self->payload + self->type->name_offset, sizeof who.name);
    return who;
}

static inline bool tl_zephyr_is_idle_name(const char *name)
{
    return strncmp(name, "idle", 4) == 0 && (name[4] == '\0' || (name[4] == ' ' && g_ascii_isdigit(name[5])));
}

/* The thread that sends the stream in asynchronous mode. Its own calls are not traced. */
static inline bool tl_zephyr_is_tracer_name(const char *name)
{
    return strncmp(name, "tracing_thread", TL_ZEPHYR_NAME_SIZE) == 0;
}
