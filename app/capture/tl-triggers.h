/* Holds one growing recording against a plan's triggers, which are ordinary rules and the texts of messages. It tells
 * of hits and of times that it cannot judge, and says how much of the past a later hit may still want. */
#pragma once

#include "tl-hits.h"
#include "tl-plan.h"

/* A hit may lie in @range that the triggers will never see. @doubt says why, in sentences. */
typedef void (*TlUnjudgedFunc)(TlRange range, const char *doubt, void *data);

typedef struct TlTriggers TlTriggers;

/* @plan is borrowed. */
TlTriggers *tl_triggers_new(const TlPlan *plan, TlHitFunc func, TlUnjudgedFunc unjudged_func, void *data);
void tl_triggers_free(TlTriggers *self);

/* The cost follows what is new since the last snapshot. With @is_silent, no late events are on their way. */
void tl_triggers_judge(TlTriggers *self, TlSnapshot *snapshot, bool is_silent);

/* For another, finished trace that ends with what the decoder holds back. Unless @is_whole, it began at a seam. */
void tl_triggers_judge_last_words(TlTriggers *self, TlSnapshot *snapshot, bool is_whole);

/* The next snapshot is of a new index. Unless that @is_whole, the recording can no longer pass. */
void tl_triggers_restart(TlTriggers *self, bool is_whole);

/* As tl_hits_note_sleep(). */
void tl_triggers_note_sleep(TlTriggers *self, TlRange range);

/* No hit that is still to come is expected to start before this. */
int64_t tl_triggers_get_horizon(const TlTriggers *self);

/* After the last snapshot: what "check" says of the rules, and failure if a message came. @remark gets sentences on why
 * that cannot be told, or why it is not what the hits suggest; or NULL. */
TlOutcome tl_triggers_conclude(const TlTriggers *self, char **remark);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlTriggers, tl_triggers_free)
