/* Value Change Dump, IEEE 1364, with GTKWave's variables of the type `string` for whatever is a word.
 *
 * Time counts from the trace's start, as on the window's ruler. A variable's code is made from its slot, and each
 * entity has two slots. */
#include "tl-export-names.h"
#include "tl-export-writers.h"
#include "tl-text.h"

#include <inttypes.h>

/* The two slots of entity 0. Losses take the first one after all entities. */
enum {
    MESSAGE_SLOT,
    BOOKMARK_SLOT,
};

typedef struct {
    TlWalk *walk;
    TlExportNames *names;
    int64_t now_ns, written_ns;
    size_t loss_slot;
    int64_t *n_open; /* spans, by their region; losses under none */
    GString *text, *printable;
} Writer;

static size_t get_slot(TlEntityId id)
{
    return 2 * (size_t)id;
}

/* Letters only, so that no code reads as a keyword or a time. */
static void append_code(GString *out, size_t slot)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    do {
        g_string_append_c(out, letters[slot % (sizeof letters - 1)]);
        slot /= sizeof letters - 1;
    } while (slot > 0);
}

/* Declarations */

/* These would end the name, begin a keyword, or mean a scope or a range of bits. */
static void clean_name(GString *name)
{
    g_strdelimit(name->str, " $.[]\\", '_');
}

static void declare(Writer *self, const char *type, size_t slot, const char *name)
{
    GString *out = self->walk->out;
    g_string_append_printf(out, "$var %s ", type);
    append_code(out, slot);
    g_string_append_printf(out, " %s $end\n", name);
}

static void open_scope(Writer *self, const char *name)
{
    g_string_append_printf(self->walk->out, "$scope module %s $end\n", name);
}

static void close_scope(Writer *self)
{
    g_string_append(self->walk->out, "$upscope $end\n");
}

static void declare_scope(Writer *self, TlEntityId id)
{
    const TlSnapshot *snapshot = self->walk->snapshot;
    TlEntityKind kind = snapshot->entities[id].kind;
    TlEntityId lane = tl_snapshot_next_lane(snapshot, id, TL_ENTITY_REGION_LANE, TL_NO_ENTITY);
    bool has_states = kind != TL_ENTITY_PROCESS && kind != TL_ENTITY_INTERRUPT;
    if (!has_states && lane == TL_NO_ENTITY)
        return;
    open_scope(self, tl_export_names_get(self->names, id));
    if (has_states) {
        declare(self, "string 1", get_slot(id), "state");
        declare(self, kind == TL_ENTITY_CPU ? "string 1" : "wire 1", get_slot(id) + 1,
                kind == TL_ENTITY_CPU ? "holder" : "running");
    }
    for (; lane != TL_NO_ENTITY; lane = tl_snapshot_next_lane(snapshot, id, TL_ENTITY_REGION_LANE, lane)) {
        g_string_printf(self->text, "region_%u", snapshot->entities[lane].number);
        declare(self, "string 1", get_slot(lane), self->text->str);
    }
    close_scope(self);
}

static void declare_value(Writer *self, TlEntityId id)
{
    const TlEntity *entity = &self->walk->snapshot->entities[id];
    if (!tl_series_is_used(&entity->series) && tl_spans_get_length(&entity->spans) == 0)
        return;
    const char *type = entity->kind == TL_ENTITY_MACHINE     ? "string 1"
                       : (entity->flags & TL_ENTITY_IS_REAL) ? "real 64"
                                                             : "integer 64";
    g_autofree char *title = tl_export_dup_title(self->walk->snapshot, id);
    declare(self, type, get_slot(id), tl_export_names_claim(self->names, title));
}

static void declare_all(Writer *self)
{
    static const struct {
        const char *scope;
        void (*declare)(Writer *self, TlEntityId id);
        TlEntityKind kinds[6];
    } groups[] = {
        { "tasks", declare_scope, { TL_ENTITY_TASK, TL_ENTITY_PROCESS } },
        { "interrupts", declare_scope, { TL_ENTITY_INTERRUPT_LANE, TL_ENTITY_INTERRUPT } },
        { "cpus", declare_scope, { TL_ENTITY_CPU } },
        { "values",
          declare_value,
          { TL_ENTITY_COUNTER, TL_ENTITY_QUEUE, TL_ENTITY_SEMAPHORE, TL_ENTITY_HEAP, TL_ENTITY_MACHINE } },
        { "intervals", declare_value, { TL_ENTITY_REGION } },
    };
    open_scope(self, "trace");
    declare(self, "string 1", MESSAGE_SLOT, "message");
    declare(self, "string 1", BOOKMARK_SLOT, "bookmark");
    declare(self, "wire 1", self->loss_slot, "lost");
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        open_scope(self, groups[i].scope);
        for (const TlEntityKind *kind = groups[i].kinds; *kind != TL_ENTITY_NONE; kind++) {
            g_autoptr(GArray) ids = tl_snapshot_list(self->walk->snapshot, *kind);
            for (size_t j = 0; j < ids->len; j++)
                groups[i].declare(self, g_array_index(ids, TlEntityId, j));
        }
        close_scope(self);
    }
    close_scope(self);
}

/* Changes */

static GString *begin_change(Writer *self)
{
    GString *out = self->walk->out;
    if (self->now_ns != self->written_ns) {
        tl_export_append_integer(g_string_append_c(out, '#'), self->now_ns - self->walk->snapshot->range.start_ns);
        g_string_append_c(out, '\n');
    }
    self->written_ns = self->now_ns;
    return out;
}

static void end_change(GString *out, size_t slot)
{
    append_code(out, slot);
    g_string_append_c(out, '\n');
}

static void set_bit(Writer *self, size_t slot, char bit)
{
    end_change(g_string_append_c(begin_change(self), bit), slot);
}

/* A value is one word, so a blank is an octal escape; so is the backslash. An empty one is a blank. */
static void set_text(Writer *self, size_t slot, const char *text)
{
    GString *out = g_string_append_c(begin_change(self), 's');
    tl_text_append_printable(g_string_truncate(self->printable, 0), text[0] != '\0' ? text : " ");
    for (const char *c = self->printable->str; *c != '\0'; c++) {
        if (*c == ' ' || *c == '\\')
            g_string_append(out, *c == ' ' ? "\\040" : "\\134");
        else
            g_string_append_c(out, *c);
    }
    end_change(g_string_append_c(out, ' '), slot);
}

static void set_integer(Writer *self, size_t slot, uint64_t bits)
{
    GString *out = g_string_append_c(begin_change(self), 'b');
    for (int bit = 63 - __builtin_clzll(bits | 1); bit >= 0; bit--)
        g_string_append_c(out, bits >> bit & 1 ? '1' : '0');
    end_change(g_string_append_c(out, ' '), slot);
}

static void write_value(Writer *self, const TlStep *step)
{
    bool is_real = self->walk->snapshot->entities[step->entity].flags & TL_ENTITY_IS_REAL;
    size_t slot = get_slot(step->entity);
    if (step->interval->state == TL_STATE_NONE) {
        if (!is_real)
            end_change(g_string_append(begin_change(self), "bx "), slot);
    } else if (is_real) {
        GString *out = g_string_append_c(begin_change(self), 'r');
        tl_text_append_real(out, tl_real_unpack(step->interval->value));
        end_change(g_string_append_c(out, ' '), slot);
    } else {
        set_integer(self, slot, step->interval->value);
    }
}

static void write_state(Writer *self, const TlStep *step)
{
    TlState state = step->interval->state;
    size_t slot = get_slot(step->entity);
    set_text(self, slot, state != TL_STATE_NONE ? tl_state_get_key(state) : "");
    if (step->kind == TL_STEP_CPU)
        set_text(self, slot + 1, self->walk->snapshot->entities[step->interval->value].name);
    else
        set_bit(self, slot + 1, state == TL_STATE_UNKNOWN ? 'x' : tl_state_is_busy(state) ? '1' : '0');
}

static void write_step(Writer *self, const TlStep *step)
{
    const TlSnapshot *snapshot = self->walk->snapshot;
    if (step->kind == TL_STEP_STATE || step->kind == TL_STEP_CPU) {
        write_state(self, step);
    } else if (step->kind == TL_STEP_ENTER && !step->goes_on) {
        set_text(self, get_slot(step->entity), snapshot->entities[step->interval->value].name);
    } else if (step->kind == TL_STEP_LEAVE && !step->goes_on && !step->is_cut) {
        set_text(self, get_slot(step->entity), "");
    } else if (step->kind == TL_STEP_VALUE) {
        write_value(self, step);
    } else if (step->kind == TL_STEP_INTERVAL) {
        set_integer(self, get_slot(step->entity), self->n_open[step->entity] += step->is_end ? -1 : 1);
    } else if (step->kind == TL_STEP_LOSS) {
        self->n_open[TL_NO_ENTITY] += step->is_end ? -1 : 1;
        set_bit(self, self->loss_slot, self->n_open[TL_NO_ENTITY] > 0 ? '1' : '0');
    } else if (step->kind == TL_STEP_EVENT && step->event->kind == TL_EVENT_MESSAGE) {
        tl_snapshot_describe_event(snapshot, step->event, g_string_truncate(self->text, 0));
        set_text(self, MESSAGE_SLOT, self->text->str);
    } else if (step->kind == TL_STEP_NOTE) {
        set_text(self, BOOKMARK_SLOT, step->note);
    }
}

void tl_export_write_vcd(TlWalk *walk)
{
    const TlSnapshot *snapshot = walk->snapshot;
    g_autoptr(TlExportNames) names = tl_export_names_new(snapshot, clean_name);
    g_autofree int64_t *n_open = g_new0(int64_t, snapshot->n_entities);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) printable = g_string_new(NULL);
    Writer self = {
        walk, names, walk->range.start_ns, TL_TIME_MIN, get_slot(snapshot->n_entities), n_open, text, printable,
    };
    g_string_append_printf(walk->out,
                           "$version Tracelane " TL_VERSION " $end\n"
                           "$comment Time 0 is %" PRId64 " ns on the trace's clock. $end\n"
                           "$timescale 1ns $end\n",
                           snapshot->range.start_ns);
    declare_all(&self);
    g_string_append(walk->out, "$enddefinitions $end\n");

    set_bit(&self, self.loss_slot, '0');
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        if (snapshot->entities[id].kind == TL_ENTITY_REGION && tl_spans_get_length(&snapshot->entities[id].spans) > 0)
            set_integer(&self, get_slot(id), 0);
    for (const TlStep *step; (step = tl_walk_next(walk)) != NULL;) {
        self.now_ns = step->time_ns;
        write_step(&self, step);
    }
    self.now_ns = walk->range.end_ns;
    begin_change(&self);
}
