/* Puts a decoder's own records in time order, keeping the order of arrival among equals.
 *
 * A record is held until no earlier one can come, or until the bounds say that none is likely. Only the input
 * decides that, never the wall clock, so a live capture and its file give the same order. A record that comes too late
 * is noted in the bounds, and the loader then reads the input again with wider ones. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t slack_ns; /* a record goes once another is this much later; INT64_MAX for never */
    size_t max_held;
    bool trusts_order;    /* after a long run in order from the start, nothing is held any more */
    uint64_t lateness_ns; /* written by the sorter: the most that a record came too late by, or 0 */
    uint64_t disorder_ns; /* the same, for any record that came after a later one, also if that did no harm */
} TlSorterBounds;

/* @record is aligned to 8 bytes, and valid during the call. */
typedef void (*TlSorterFunc)(int64_t time_ns, const void *record, void *data);

typedef struct TlSorter TlSorter;

/* With @n_sources above 0, each source promises that its own times never go back, which lets records go sooner.
 * Keep them few: they are scanned. */
TlSorter *tl_sorter_new(TlSorterBounds *bounds, unsigned n_sources, TlSorterFunc func, void *data);
void tl_sorter_free(TlSorter *self);

/* Copies the record, if it has to hold it. Must not be called from the sorter's own function. */
void tl_sorter_push(TlSorter *self, unsigned source, int64_t time_ns, const void *record, size_t size);

/* For a decoder that needs to be ahead of what it applies: records are held for a while, whatever their order. */
void tl_sorter_look_ahead(TlSorter *self);

/* Lets all records go, and starts afresh: what comes next may be of any time. */
void tl_sorter_flush(TlSorter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSorter, tl_sorter_free)
