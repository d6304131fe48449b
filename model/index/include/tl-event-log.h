/* Every event of a trace in time order, packed into some ten bytes each and addressable by row and by time.
 * A copy of the struct is a snapshot, and a zeroed one is empty. */
#pragma once

#include "tl-column.h"
#include "tl-event.h"

typedef struct {
    TlColumn blocks;
    uint64_t length;

    uint8_t *next;
    size_t room, chunk_size;
    unsigned rows_left; /* in the last block */
    int64_t last_time_ns;
    uint64_t digest;
} TlEventLog;

/* The time must not be before that of the previous event. */
void tl_event_log_append(TlEventLog *self, TlArena *arena, const TlEvent *event);

void tl_event_log_store(TlEventLog *self, TlStore *store);

/* A hash of the times of the first @n_rows events, by which a trace is known again after it has grown. */
uint64_t tl_event_log_get_digest(const TlEventLog *self, uint64_t n_rows);

/* Returns: (transfer full): what version 1 of the stored views knew a trace by: the SHA-256 of its number of events and
 * of its first and last 500 times. */
char *tl_event_log_dup_old_key(const TlEventLog *self);

/* Appends a space and the time of each of those rows. */
void tl_event_log_append_times(const TlEventLog *self, uint64_t first_row, uint64_t n_rows, GString *text);

/* The row of the first event at or after @time_ns; with none, the length. */
uint64_t tl_event_log_find(const TlEventLog *self, int64_t time_ns);

/* Copies the first event of that instant with that kind and object, but not its arguments or text. @event may be NULL.
 * Looks at no more than a few hundred. */
bool tl_event_log_find_at(const TlEventLog *self, int64_t time_ns, TlEventKind kind, TlEntityId object, TlEvent *event);

/* Reads a log forwards. Only `row` is public: the row that the next read gives. */
typedef struct {
    uint64_t row;

    const TlEventLog *log;
    const uint8_t *next;
    size_t next_block;
    uint64_t block_end_row;
    TlEvent event;
    uint64_t args[TL_EVENT_MAX_ARGS];
} TlEventReader;

void tl_event_reader_init(TlEventReader *self, const TlEventLog *log, uint64_t row);

/* Returns NULL at the end. The event is valid until the next call. */
const TlEvent *tl_event_reader_next(TlEventReader *self);
