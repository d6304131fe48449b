/* What caused the selection and what it caused: the flows into and out of it, and the chain's item or the critical path
 * that it lights up. Finding them walks the trace, so do it off the main loop. They stay valid for later snapshots. */
#pragma once

#include "tl-chains.h"
#include "tl-item.h"

typedef enum {
    TL_ARROW_ITEM,
    TL_ARROW_WAKE_UP,
    TL_ARROW_HAND_OVER, /* of a lock */
    TL_ARROW_ACTIVATION,
    TL_ARROW_VALUE,
    TL_ARROW_MESSAGE,
    TL_N_ARROW_KINDS,
} TlArrowKind;

typedef struct {
    TlArrowKind kind;
    TlEntityId from, to; /* lanes */
    TlRange range;
} TlTrailArrow;

typedef struct {
    TlEntityId lane;
    TlRange range;
} TlTrailStep;

enum {
    TL_TRAIL_MOST_ARROWS = 100,
};

typedef struct {
    GArray *arrows;       /* TlTrailArrow */
    unsigned arrow_kinds; /* a bit for each kind among them */
    bool lacks_arrows;    /* there are more than it holds */
    GArray *steps;        /* TlTrailStep, one after the other in time; may be empty */
    bool is_chain;        /* else the steps are a critical path */

    TlChain chain; /* these are only for a chain */
    TlChainItem item;
    GArray *parts; /* TlStagePart */
} TlTrail;

/* The flows of @item's task or interrupt within the item's range; and if it is a wait, its critical path. */
TlTrail *tl_trail_new(const TlSnapshot *snapshot, const TlItem *item, const TlProgress *progress);

/* The item whose range that is, of a chain that has @stage. Returns NULL if there is none. Chains are looked for near
 * the range, and then if @searches_all in the whole trace. */
TlTrail *tl_trail_new_for_chain(const TlSnapshot *snapshot, TlEntityId stage, TlRange range, bool searches_all,
                                const TlProgress *progress);

void tl_trail_free(TlTrail *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlTrail, tl_trail_free)
