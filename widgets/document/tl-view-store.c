#include "tl-view-store.h"

#include "tl-choices.h"
#include "tl-naming.h"
#include "tl-stored-view.h"
#include "tl-view-files.h"

#include <math.h>

#define VIEW TL_STORED_VIEW_GROUP
#define LAST_EVENTS_MARGIN 0.05

enum {
    DELAY_MS = 1000,
    N_LAST_EVENTS = 80,
};

typedef enum {
    OPEN_DRAFT,
    OPEN_WHOLE,
    SAVE,
    CLOSE,
} Operation;

/* What the thread needs, and what it answers. */
typedef struct {
    TlViewStore *store;
    Operation operation;
    TlSnapshot *snapshot;
    GArray *edits;
    GKeyFile *choice_edits;
    GKeyFile *view; /* to be saved, or as it was found; may be NULL */
    char *trace_path;
    bool is_recorded;

    GArray *bookmarks;
    GKeyFile *choices;
    GError *error;
    bool is_due; /* something is still to be written */
} Job;

struct _TlViewStore {
    GObject parent_instance;
    TlNavigator *navigator;
    TlLanes *lanes;
    TlBookmarks *bookmarks;
    TlSnapshot *snapshot;
    GKeyFile *choices, *choice_edits; /* all of them, and those that no job has taken yet */
    unsigned names_edition;
    TlViewFiles *files; /* only the thread uses them */
    bool is_open, is_whole;
    bool is_restored; /* until then, saving the view would overwrite the one that is on its way */
    bool is_changed;
    guint timer;
    Job *last_job; /* NULL once it is done */
};

G_DEFINE_FINAL_TYPE(TlViewStore, tl_view_store, G_TYPE_OBJECT)

/* All stores share one thread, so a trace that is closed and opened again finds what was written on closing. */
static GThreadPool *thread;
static unsigned n_jobs;

static void submit(TlViewStore *self, Job job)
{
    job.store = g_object_ref(self);
    job.snapshot = tl_snapshot_ref(self->snapshot);
    job.edits = tl_bookmarks_take_edits(self->bookmarks);
    job.choice_edits = self->choice_edits;
    self->choice_edits = g_key_file_new();
    self->last_job = g_memdup2(&job, sizeof job);
    self->is_changed = false;
    g_clear_handle_id(&self->timer, g_source_remove);
    n_jobs++;
    g_thread_pool_push(thread, self->last_job, NULL);
}

static GKeyFile *describe_view(TlViewStore *self)
{
    if (!self->is_whole || !self->is_restored || !self->is_changed)
        return NULL;
    GKeyFile *view = g_key_file_new();
    TlViewport viewport = tl_navigator_get_viewport(self->navigator);
    g_key_file_set_int64(view, VIEW, "start-ns", viewport.start_ns);
    g_key_file_set_double(view, VIEW, "span-ns", viewport.span_ns);
    g_key_file_set_boolean(view, VIEW, "shows-whole", tl_navigator_shows_whole(self->navigator));
    tl_lanes_save(self->lanes, view);
    return view;
}

/* A user who has zoomed in meanwhile stays there. */
static void restore_view(TlViewStore *self, GKeyFile *view)
{
    TlViewport viewport = { tl_stored_view_get_time(view, VIEW, "start-ns"), 0,
                            g_key_file_get_double(view, VIEW, "span-ns", NULL) };
    if (isfinite(viewport.span_ns) && viewport.span_ns >= TL_VIEWPORT_MIN_SPAN_NS &&
        !g_key_file_get_boolean(view, VIEW, "shows-whole", NULL) && tl_navigator_shows_whole(self->navigator))
        tl_navigator_set_viewport(self->navigator, viewport);
    tl_lanes_restore(self->lanes, view);
}

/* A dump is taken for what came last. */
static void show_end_of_dump(TlViewStore *self)
{
    const TlEventLog *events = &self->snapshot->events;
    if (!(self->snapshot->facts & TL_FACT_DUMP) || events->length <= N_LAST_EVENTS ||
        !tl_navigator_shows_whole(self->navigator))
        return;
    TlEventReader reader;
    tl_event_reader_init(&reader, events, events->length - N_LAST_EVENTS);
    TlRange last = { tl_event_reader_next(&reader)->time_ns, self->snapshot->range.end_ns };
    if (tl_range_length(last) > 0)
        tl_navigator_set_viewport(self->navigator, tl_viewport_around(last, LAST_EVENTS_MARGIN));
}

static void save(void *store)
{
    TlViewStore *self = store;
    self->timer = 0;
    submit(self, (Job){ .operation = SAVE, .view = describe_view(self) });
}

/* Not while a job is out, so that jobs do not pile up behind a slow disk. */
static void save_soon(TlViewStore *self)
{
    self->is_changed = true;
    if (self->is_open && self->last_job == NULL && self->timer == 0)
        self->timer = g_timeout_add_once(DELAY_MS, save, self);
}

/* @stored may be NULL. The edits that no job has taken go on top. */
static void set_choices(TlViewStore *self, GKeyFile *stored)
{
    g_autoptr(GKeyFile) old = self->choices;
    self->choices = g_key_file_new();
    if (stored != NULL)
        tl_choices_merge(self->choices, stored, true);
    tl_choices_merge(self->choices, self->choice_edits, true);
    if (tl_choices_have_same_names(old, self->choices))
        return;
    self->names_edition++;
    g_signal_emit_by_name(self, "renamed");
}

static void take_answer(TlViewStore *self, const Job *job)
{
    bool is_due = self->is_changed || job->is_due; /* restoring is no change of the user's */
    if (job->bookmarks != NULL) {
        tl_bookmarks_restore(self->bookmarks, job->bookmarks);
        set_choices(self, job->choices);
        if (job->view != NULL)
            restore_view(self, job->view);
        if (job->operation == OPEN_WHOLE &&
            (job->view == NULL || !g_key_file_has_key(job->view, VIEW, "span-ns", NULL)))
            show_end_of_dump(self);
        self->is_restored = true;
    }
    self->last_job = NULL;
    self->is_changed = false;
    if (is_due)
        save_soon(self);
    if (job->operation == OPEN_WHOLE)
        g_signal_emit_by_name(self, "restored");
}

static void on_done(void *data)
{
    Job *job = data;
    if (job->error != NULL)
        g_signal_emit_by_name(job->store, "failed", job->error->message);
    if (job == job->store->last_job)
        take_answer(job->store, job);
    g_object_unref(job->store);
    tl_snapshot_unref(job->snapshot);
    g_array_unref(job->edits);
    g_key_file_unref(job->choice_edits);
    g_clear_pointer(&job->choices, g_key_file_unref);
    g_clear_pointer(&job->view, g_key_file_unref);
    g_free(job->trace_path);
    g_clear_pointer(&job->bookmarks, g_array_unref);
    g_clear_error(&job->error);
    g_free(job);
    n_jobs--;
}

static void run_job(void *data, void *unused G_GNUC_UNUSED)
{
    Job *job = data;
    TlViewFiles *files = job->store->files;
    tl_view_files_add_edits(files, job->edits, job->choice_edits);
    if (job->operation == OPEN_DRAFT)
        job->bookmarks = tl_view_files_open_draft(files, job->snapshot, job->trace_path, job->is_recorded);
    else if (job->operation == OPEN_WHOLE)
        job->bookmarks = tl_view_files_open_whole(files, job->snapshot, &job->view);
    else if (job->operation == SAVE)
        tl_view_files_save(files, job->snapshot, job->view, &job->error);
    else
        tl_view_files_close(files, job->snapshot, job->view, &job->error);
    job->choices = job->bookmarks != NULL ? tl_view_files_dup_choices(files) : NULL;
    job->is_due = tl_view_files_is_due(files);
    g_timeout_add_once(0, on_done, job);
}

static void tl_view_store_finalize(GObject *object)
{
    TlViewStore *self = TL_VIEW_STORE(object);
    tl_view_files_free(self->files);
    g_key_file_unref(self->choices);
    g_key_file_unref(self->choice_edits);
    g_object_unref(self->navigator);
    g_object_unref(self->lanes);
    g_object_unref(self->bookmarks);
    G_OBJECT_CLASS(tl_view_store_parent_class)->finalize(object);
}

static void tl_view_store_class_init(TlViewStoreClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_view_store_finalize;
    g_signal_new("failed", TL_TYPE_VIEW_STORE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
    g_signal_new("renamed", TL_TYPE_VIEW_STORE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("restored", TL_TYPE_VIEW_STORE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    thread = g_thread_pool_new(run_job, NULL, 1, FALSE, NULL);
}

static void tl_view_store_init(TlViewStore *self)
{
    self->files = tl_view_files_new();
    self->choices = g_key_file_new();
    self->choice_edits = g_key_file_new();
}

TlViewStore *tl_view_store_new(TlNavigator *navigator, TlLanes *lanes, TlBookmarks *bookmarks)
{
    TlViewStore *self = g_object_new(TL_TYPE_VIEW_STORE, NULL);
    self->navigator = g_object_ref(navigator);
    self->lanes = g_object_ref(lanes);
    self->bookmarks = g_object_ref(bookmarks);
    g_signal_connect_object(navigator, "changed", G_CALLBACK(save_soon), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(lanes, "changed", G_CALLBACK(save_soon), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(bookmarks, "changed", G_CALLBACK(save_soon), self, G_CONNECT_SWAPPED);
    return self;
}

void tl_view_store_set_snapshot(TlViewStore *self, TlSnapshot *snapshot)
{
    bool is_same = self->snapshot != NULL && tl_snapshot_get_origin(self->snapshot) == tl_snapshot_get_origin(snapshot);
    if (self->is_whole && !is_same)
        tl_view_store_close(self);
    self->snapshot = snapshot;
    if (!is_same)
        save_soon(self); /* a draft keeps up with its trace */
}

void tl_view_store_open_draft(TlViewStore *self, const char *path)
{
    tl_view_store_close(self);
    self->is_open = true;
    bool is_recorded = tl_navigator_is_live(self->navigator);
    if (is_recorded) /* the same board goes on in another file */
        tl_choices_merge(self->choice_edits, self->choices, false);
    submit(self, (Job){ .operation = OPEN_DRAFT, .trace_path = g_strdup(path), .is_recorded = is_recorded });
    tl_bookmarks_restore(self->bookmarks, NULL);
    set_choices(self, is_recorded ? self->choices : NULL);
}

void tl_view_store_open(TlViewStore *self)
{
    if (self->is_whole)
        tl_view_store_close(self);
    self->is_open = self->is_whole = true;
    self->is_restored = false;
    submit(self, (Job){ .operation = OPEN_WHOLE });
}

void tl_view_store_rename(TlViewStore *self, TlEntityId id, const char *name)
{
    tl_choices_set_name(self->choice_edits, self->snapshot, id, name);
    set_choices(self, self->choices);
    save_soon(self);
}

TlSnapshot *tl_view_store_dup_renamed(TlViewStore *self, const TlSnapshot *snapshot)
{
    return tl_choices_dup_renamed(self->choices, snapshot, self->names_edition);
}

void tl_view_store_set_symbols(TlViewStore *self, const char *path, const char *digest)
{
    tl_choices_set_symbols(self->choice_edits, path, digest);
    set_choices(self, self->choices);
    save_soon(self);
}

char *tl_view_store_dup_symbols(TlViewStore *self, char **digest)
{
    return tl_choices_dup_symbols(self->choices, digest);
}

void tl_view_store_close(TlViewStore *self)
{
    if (self->is_open)
        submit(self, (Job){ .operation = CLOSE, .view = describe_view(self) });
    self->is_open = self->is_whole = false;
}

void tl_view_store_wait_for_all(void)
{
    while (n_jobs > 0)
        g_main_context_iteration(NULL, TRUE);
}
