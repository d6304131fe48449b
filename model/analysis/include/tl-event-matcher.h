/* Tells which events hold a text. It gives just what tl_event_holds_text() gives, without describing each event. */
#pragma once

#include "tl-snapshot.h"

typedef struct TlEventMatcher TlEventMatcher;

/* @text is valid UTF-8. Keeps a reference to @snapshot. Use it from one thread at a time. */
TlEventMatcher *tl_event_matcher_new(const TlSnapshot *snapshot, const char *text);
void tl_event_matcher_free(TlEventMatcher *self);

bool tl_event_matcher_is_for(const TlEventMatcher *self, const TlSnapshot *snapshot);

bool tl_event_matcher_test(TlEventMatcher *self, const TlEvent *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlEventMatcher, tl_event_matcher_free)
