/* Calls of runnables, as nested regions under their caller.
 *
 * A call's time counts while it is not suspended and its caller executes, or may: so each switch of the caller begins
 * a new piece of every open call. Instance numbers are ignored; an event means the latest open call of that name. */
#include "tl-btf-system-private.h"

#include <glib/gi18n.h>

enum {
    /* Pieces are the product of open calls and switches. Past this allowance only the outermost calls are kept. */
    FREE_PIECES = 1 << 22,
    PIECES_PER_EVENT = 16,

    SPARE_DEPTH = 8, /* lanes that calls which overlap without nesting may leave empty */
};

typedef struct Call Call;

/* The open calls of one runnable by one caller. */
typedef struct {
    TlBtfKey key; /* the caller, and the index of the runnable's name */
    Call *latest;
} Chain;

struct Call {
    GList link;
    Chain *chain;
    Call *earlier;
    TlEntityId region;
    unsigned depth; /* TL_MAX_REGION_DEPTH if it is hidden */
    bool is_suspended;
};

struct TlBtfCaller {
    TlEntityId owner; /* of the lanes: the process, or a stand-in for a source that is none */
    bool is_stopped;
    GQueue shown;  /* outermost first */
    GQueue hidden; /* too deep to be drawn or counted, but kept for their events to find */
};

static bool is_stopped(const TlBtfProcess *process)
{
    return !tl_state_is_busy(process->state) && process->state != TL_STATE_UNKNOWN;
}

static TlBtfCaller *get_caller(TlBtfSystem *self, TlBtfName *source)
{
    if (source->caller == NULL) {
        const TlBtfProcess *process = source->process;
        const char *title = source->text.size > 0 ? source->text.data : _("Unnamed caller");
        source->caller = tl_arena_alloc(self->arena, sizeof *source->caller);
        source->caller->is_stopped = process != NULL && is_stopped(process);
        source->caller->owner =
            process != NULL ? process->entity : tl_builder_add_entity(self->builder, TL_ENTITY_PROCESS, title);
    }
    return source->caller;
}

static Chain *get_chain(TlBtfSystem *self, TlBtfCaller *caller, const TlBtfName *runnable)
{
    const Call *innermost = g_queue_peek_tail(&caller->shown);
    if (innermost != NULL && innermost->chain->key.number == runnable->index)
        return innermost->chain;
    TlBtfKey key = { caller, runnable->index };
    Chain *chain = g_hash_table_lookup(self->call_chains, &key);
    if (chain == NULL) {
        chain = tl_arena_alloc(self->arena, sizeof *chain);
        chain->key = key;
        g_hash_table_add(self->call_chains, chain);
    }
    return chain;
}

static TlRegionPhase get_phase(const TlBtfCaller *caller, const Call *call)
{
    return caller->is_stopped || call->is_suspended ? TL_REGION_PAUSED : TL_REGION_CONTINUED;
}

static void show_phase(TlBtfSystem *self, const TlBtfCaller *caller, const Call *call)
{
    tl_builder_set_region_phase(self->builder, caller->owner, call->depth, self->now_ns, get_phase(caller, call));
}

/* Gives the call a lane below all open ones, if there is one, and its place in the caller's lists. */
static void draw(TlBtfSystem *self, TlBtfCaller *caller, Call *call, TlRegionPhase phase)
{
    call->depth = tl_builder_open_region(self->builder, caller->owner, self->now_ns, call->region, phase);
    g_queue_push_tail_link(call->depth < TL_MAX_REGION_DEPTH ? &caller->shown : &caller->hidden, &call->link);
}

static void erase(TlBtfSystem *self, TlBtfCaller *caller, Call *call)
{
    tl_builder_close_region(self->builder, caller->owner, call->depth, self->now_ns);
    g_queue_unlink(call->depth < TL_MAX_REGION_DEPTH ? &caller->shown : &caller->hidden, &call->link);
}

/* Lets the open calls go on in the first lanes of @owner. */
static void restack(TlBtfSystem *self, TlBtfCaller *caller, TlEntityId owner)
{
    GQueue calls = G_QUEUE_INIT;
    for (Call *call; (call = g_queue_peek_head(&caller->shown)) != NULL;) {
        tl_builder_cut_region(self->builder, caller->owner, call->depth, self->now_ns);
        erase(self, caller, call);
        g_queue_push_tail_link(&calls, &call->link);
    }
    caller->owner = owner;
    for (GList *link; (link = g_queue_pop_head_link(&calls)) != NULL;)
        draw(self, caller, link->data, get_phase(caller, link->data));
}

static void open_call(TlBtfSystem *self, TlBtfCaller *caller, Chain *chain, TlEntityId region, TlRegionPhase phase)
{
    const Call *innermost = g_queue_peek_tail(&caller->shown);
    if (innermost != NULL && innermost->depth >= 2 * caller->shown.length + SPARE_DEPTH)
        restack(self, caller, caller->owner);

    Call *call = tl_btf_system_alloc(self, &self->spare_calls, sizeof *call);
    *call = (Call){ .link.data = call, .chain = chain, .earlier = chain->latest, .region = region };
    chain->latest = call;
    draw(self, caller, call, phase);
    if (caller->is_stopped)
        show_phase(self, caller, call);
}

static void close_latest(TlBtfSystem *self, TlBtfCaller *caller, Chain *chain)
{
    Call *call = chain->latest;
    chain->latest = call->earlier;
    erase(self, caller, call);
    tl_btf_system_recycle(&self->spare_calls, call);
}

static void hide_inner_calls(TlBtfSystem *self, TlBtfCaller *caller)
{
    tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, self->place,
                     _("Too many runnables stayed open over too many switches; the innermost are cut short."));
    while (caller->shown.length > PIECES_PER_EVENT) {
        Call *call = g_queue_peek_tail(&caller->shown);
        erase(self, caller, call);
        call->depth = TL_MAX_REGION_DEPTH;
        g_queue_push_tail_link(&caller->hidden, &call->link);
    }
}

void tl_btf_update_calls(TlBtfSystem *self, const TlBtfProcess *process)
{
    TlBtfCaller *caller = process->name->caller;
    if (caller == NULL || caller->is_stopped == is_stopped(process))
        return;
    caller->is_stopped = !caller->is_stopped;
    self->n_call_pieces += caller->shown.length;
    if (caller->shown.length > PIECES_PER_EVENT &&
        self->n_call_pieces > FREE_PIECES + PIECES_PER_EVENT * self->n_applied)
        hide_inner_calls(self, caller);
    for (const GList *link = caller->shown.head; link != NULL; link = link->next)
        show_phase(self, caller, link->data);
}

void tl_btf_adopt_calls(TlBtfSystem *self, const TlBtfProcess *process)
{
    if (process->name->caller != NULL)
        restack(self, process->name->caller, process->entity);
}

void tl_btf_cut_calls(TlBtfSystem *self, const TlBtfProcess *process)
{
    const TlBtfCaller *caller = process->name->caller;
    for (const GList *link = caller != NULL ? caller->shown.tail : NULL; link != NULL; link = link->prev)
        tl_builder_cut_region(self->builder, caller->owner, ((const Call *)link->data)->depth, self->now_ns);
    tl_btf_close_calls(self, process);
}

void tl_btf_close_calls(TlBtfSystem *self, const TlBtfProcess *process)
{
    TlBtfCaller *caller = process->name->caller;
    while (caller != NULL && caller->shown.length + caller->hidden.length > 0) {
        const Call *call = g_queue_peek_tail(caller->shown.length > 0 ? &caller->shown : &caller->hidden);
        close_latest(self, caller, call->chain);
    }
}

TlEntityId tl_btf_apply_runnable_event(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event)
{
    TlBtfName *runnable = record->body.target;
    TlBtfVerb verb = tl_btf_system_get_verb(self, record);
    if (runnable->region == TL_NO_ENTITY)
        runnable->region = tl_builder_get_region(self->builder, runnable->text.data);
    bool may_open = verb == TL_BTF_VERB_START || verb == TL_BTF_VERB_RESUME;
    if (!may_open && record->body.source->caller == NULL)
        return runnable->region;

    TlBtfCaller *caller = get_caller(self, record->body.source);
    Chain *chain = get_chain(self, caller, runnable);
    if (verb == TL_BTF_VERB_START) {
        event->kind = TL_EVENT_REGION_ENTER;
        open_call(self, caller, chain, runnable->region, TL_REGION_ENTERED);
    } else if (chain->latest == NULL) {
        if (may_open)
            open_call(self, caller, chain, runnable->region, TL_REGION_CONTINUED);
    } else if (verb == TL_BTF_VERB_TERMINATE) {
        event->kind = TL_EVENT_REGION_LEAVE;
        close_latest(self, caller, chain);
    } else if (verb == TL_BTF_VERB_SUSPEND || verb == TL_BTF_VERB_RESUME) {
        chain->latest->is_suspended = verb == TL_BTF_VERB_SUSPEND;
        show_phase(self, caller, chain->latest);
    }
    return runnable->region;
}
