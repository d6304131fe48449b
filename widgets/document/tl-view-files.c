#include "tl-view-files.h"

#include "tl-bookmark-list.h"
#include "tl-choices.h"
#include "tl-stored-view.h"
#include "tl-view-search.h"

#include <glib/gstdio.h>

enum {
    DRAFT_REFRESH_US = 10000000, /* the more of its trace a draft knows, the surer it is recognised after a crash */
};

struct TlViewFiles {
    char *view_path;   /* NULL until the trace is whole */
    GArray *edits;     /* not yet in that view */
    guint n_tried;     /* how many of those are in the draft, or are known to have failed */
    GArray *inherited; /* bookmarks of other views, for the ranges of which this one says nothing */
    GPtrArray *merged; /* the paths of other drafts, to delete once the edits are in the view */
    GKeyFile *choice_edits, *inherited_choices; /* as `edits` and `inherited` */
    guint n_choice_edits;
    bool is_due;

    char *draft_path; /* NULL until one has been written */
    int64_t drafted_us;
    char *trace_path;
    TlFileSample sample; /* of that file */
    bool is_recorded;    /* so the file may be cut back, when the capture goes on in the next */

    GArray *unsaved; /* edits that failed on closing, and the trace that they belong to */
    TlPrefix unsaved_trace;
};

TlViewFiles *tl_view_files_new(void)
{
    TlViewFiles files = { .edits = tl_bookmark_list_new(),
                          .inherited = tl_bookmark_list_new(),
                          .choice_edits = g_key_file_new(),
                          .inherited_choices = g_key_file_new(),
                          .unsaved = tl_bookmark_list_new(),
                          .merged = g_ptr_array_new_with_free_func(g_free) };
    return g_memdup2(&files, sizeof files);
}

void tl_view_files_free(TlViewFiles *self)
{
    g_free(self->view_path);
    g_array_unref(self->edits);
    g_array_unref(self->inherited);
    g_ptr_array_unref(self->merged);
    g_key_file_unref(self->choice_edits);
    g_key_file_unref(self->inherited_choices);
    g_free(self->draft_path);
    g_free(self->trace_path);
    g_array_unref(self->unsaved);
    g_free(self);
}

void tl_view_files_add_edits(TlViewFiles *self, const GArray *edits, GKeyFile *choices)
{
    tl_bookmark_list_append(self->edits, edits);
    self->n_choice_edits += tl_choices_merge(self->choice_edits, choices, true);
}

static guint count_edits(const TlViewFiles *self)
{
    return self->edits->len + self->n_choice_edits;
}

GKeyFile *tl_view_files_dup_choices(const TlViewFiles *self)
{
    GKeyFile *choices = g_key_file_new();
    tl_choices_merge(choices, self->inherited_choices, true);
    tl_choices_merge(choices, self->choice_edits, true);
    return choices;
}

/* Later views overrule earlier ones, and this document's own edits all of them. */
static void read_choices(TlViewFiles *self, const GArray *views)
{
    for (guint i = views->len; i-- > 0;) {
        const TlFoundView *view = &g_array_index(views, TlFoundView, i);
        if (view->is_mergeable)
            self->n_choice_edits += tl_choices_merge(self->choice_edits, view->file, false);
    }
    for (guint i = 0; i < views->len; i++)
        tl_choices_merge(self->inherited_choices, g_array_index(views, TlFoundView, i).file, true);
}

bool tl_view_files_is_due(const TlViewFiles *self)
{
    return self->is_due;
}

GArray *tl_view_files_list_bookmarks(const TlSnapshot *snapshot, const GArray *views)
{
    GArray *bookmarks = tl_bookmark_list_new();
    for (size_t i = 0; i < snapshot->carried.n_bookmarks; i++)
        tl_bookmark_list_apply(bookmarks, &snapshot->carried.bookmarks[i]);
    for (guint i = 0; i < views->len; i++) {
        g_autoptr(GArray) edits = tl_stored_view_list_edits(g_array_index(views, TlFoundView, i).file);
        tl_bookmark_list_apply_all(bookmarks, edits);
    }
    return bookmarks;
}

/* The edits of the drafts that can be merged become this document's. */
static GArray *read_bookmarks(TlViewFiles *self, const GArray *views)
{
    GArray *bookmarks = tl_bookmark_list_new();
    for (guint i = 0; i < views->len; i++) {
        const TlFoundView *view = &g_array_index(views, TlFoundView, i);
        g_autoptr(GArray) edits = tl_stored_view_list_edits(view->file);
        tl_bookmark_list_apply_all(bookmarks, edits);
        if (view->is_mergeable) {
            tl_bookmark_list_append(self->edits, edits);
            g_ptr_array_add(self->merged, g_strdup(view->path));
        }
    }
    return bookmarks;
}

GArray *tl_view_files_open_draft(TlViewFiles *self, const TlSnapshot *snapshot, const char *path, bool is_recorded)
{
    g_free(self->trace_path);
    self->trace_path = g_strdup(path);
    self->sample = tl_file_sample_take(path, UINT64_MAX);
    self->is_recorded = is_recorded;
    g_autoptr(GArray) drafts = tl_view_search_run(snapshot, path, false);
    read_choices(self, drafts);
    return read_bookmarks(self, drafts);
}

/* The last that has a viewport. A draft's counts only if there is no other: it was of a trace that was loading. */
static GKeyFile *choose_view(const GArray *views)
{
    GKeyFile *chosen = NULL;
    for (guint i = 0; i < views->len; i++) {
        const TlFoundView *view = &g_array_index(views, TlFoundView, i);
        if (g_key_file_has_key(view->file, TL_STORED_VIEW_GROUP, "span-ns", NULL) &&
            (chosen == NULL || !view->is_mergeable))
            chosen = view->file;
    }
    return chosen != NULL ? g_key_file_ref(chosen) : NULL;
}

GArray *tl_view_files_open_whole(TlViewFiles *self, const TlSnapshot *snapshot, GKeyFile **view)
{
    g_autoptr(GArray) own_edits = tl_bookmark_list_new();
    if (tl_prefix_begins(self->unsaved_trace, snapshot)) {
        tl_bookmark_list_append(own_edits, self->unsaved);
        g_array_set_size(self->unsaved, 0);
    }
    tl_bookmark_list_append(own_edits, self->edits);

    g_autoptr(GArray) views = tl_view_search_run(snapshot, self->trace_path, true);
    g_autoptr(GArray) stored = read_bookmarks(self, views);
    tl_bookmark_list_apply_all(stored, own_edits);
    tl_bookmark_list_append(self->edits, own_edits); /* last, so that they overrule the merged ones */
    tl_bookmark_list_append(self->inherited, stored);
    /* Those that the trace carries stay out of the view, where they would outlive a file that is saved anew. */
    GArray *bookmarks = tl_view_files_list_bookmarks(snapshot, views);
    tl_bookmark_list_apply_all(bookmarks, own_edits);
    *view = choose_view(views);
    read_choices(self, views);

    self->view_path = tl_view_search_dup_path(snapshot);
    bool needs_migration = views->len > 0 && g_array_index(views, TlFoundView, 0).is_outdated &&
                           !g_file_test(self->view_path, G_FILE_TEST_EXISTS);
    self->is_due = count_edits(self) > 0 || needs_migration;
    return bookmarks;
}

/* The window may have read past the place where a recorded file is then cut, but the first bookmark lies before it. */
static uint64_t count_sure_events(const TlViewFiles *self, const TlSnapshot *snapshot)
{
    int64_t first_ns = TL_TIME_MAX;
    for (guint i = 0; self->is_recorded && i < self->edits->len; i++)
        first_ns = MIN(first_ns, g_array_index(self->edits, TlBookmark, i).range.start_ns);
    return tl_event_log_find(&snapshot->events, first_ns + 1);
}

static void delete_draft(TlViewFiles *self)
{
    if (self->draft_path != NULL)
        g_unlink(self->draft_path);
    g_clear_pointer(&self->draft_path, g_free);
}

static bool write_draft(TlViewFiles *self, const TlSnapshot *snapshot, GError **error)
{
    TlFileSample sample = tl_file_sample_take(self->trace_path, UINT64_MAX);
    /* Otherwise the file has been moved, or replaced by another recording. */
    if (sample.size > 0 && (self->is_recorded || tl_file_sample_begins(self->sample, self->trace_path)))
        self->sample = sample;
    g_autoptr(GKeyFile) file = g_key_file_new();
    tl_view_search_describe_draft(file, snapshot, count_sure_events(self, snapshot), self->sample);
    tl_stored_view_put_edits(file, self->edits, true);
    tl_choices_merge(file, self->choice_edits, true);
    g_autofree char *path = tl_view_search_dup_draft_path();
    self->drafted_us = g_get_monotonic_time();
    if (!tl_stored_view_write(path, file, error))
        return false;
    delete_draft(self);
    self->draft_path = g_steal_pointer(&path);
    return true;
}

static void forget_edits(TlViewFiles *self)
{
    g_array_set_size(self->edits, 0);
    g_array_set_size(self->inherited, 0);
    g_ptr_array_set_size(self->merged, 0);
    g_key_file_unref(self->choice_edits);
    g_key_file_unref(self->inherited_choices);
    self->choice_edits = g_key_file_new();
    self->inherited_choices = g_key_file_new();
    self->n_tried = self->n_choice_edits = 0;
}

static bool write_view(TlViewFiles *self, const TlSnapshot *snapshot, GKeyFile *view, GError **error)
{
    g_autoptr(GKeyFile) file = tl_stored_view_read_for_update(self->view_path, error);
    if (file == NULL)
        return false;
    g_auto(GStrv) keys = view != NULL ? g_key_file_get_keys(view, TL_STORED_VIEW_GROUP, NULL, NULL) : NULL;
    for (char **key = keys; key != NULL && *key != NULL; key++) {
        g_autofree char *value = g_key_file_get_value(view, TL_STORED_VIEW_GROUP, *key, NULL);
        g_key_file_set_value(file, TL_STORED_VIEW_GROUP, *key, value);
    }
    tl_view_search_describe(file, snapshot);
    tl_stored_view_put_edits(file, self->inherited, false);
    tl_stored_view_put_edits(file, self->edits, true);
    tl_choices_merge(file, self->inherited_choices, false);
    tl_choices_merge(file, self->choice_edits, true);
    if (!tl_stored_view_write(self->view_path, file, error))
        return false;
    for (guint i = 0; i < self->merged->len; i++)
        g_unlink(self->merged->pdata[i]);
    delete_draft(self);
    forget_edits(self);
    return true;
}

/* Returns false if edits were not written that should have been. Unless @is_last, a draft that has them all is left
 * alone for a while. */
static bool save(TlViewFiles *self, const TlSnapshot *snapshot, GKeyFile *view, bool is_last, GError **error)
{
    bool has_new_edits = count_edits(self) > self->n_tried;
    bool wants_view = self->view_path != NULL && (view != NULL || count_edits(self) > 0);
    bool wants_draft = count_edits(self) > 0 &&
                       (has_new_edits || is_last || g_get_monotonic_time() - self->drafted_us > DRAFT_REFRESH_US);
    GError **report = has_new_edits ? error : NULL;
    self->n_tried = count_edits(self);

    int lock = -1;
    self->is_due = wants_view && !tl_stored_view_lock(self->view_path, &lock);
    if (!wants_view || self->is_due)
        return !wants_draft || write_draft(self, snapshot, report);
    bool is_written = write_view(self, snapshot, view, report);
    tl_stored_view_unlock(lock);
    return is_written || count_edits(self) == 0;
}

void tl_view_files_save(TlViewFiles *self, const TlSnapshot *snapshot, GKeyFile *view, GError **error)
{
    save(self, snapshot, view, false, error);
}

void tl_view_files_close(TlViewFiles *self, const TlSnapshot *snapshot, GKeyFile *view, GError **error)
{
    if (!save(self, snapshot, view, true, error)) {
        g_array_set_size(self->unsaved, 0);
        tl_bookmark_list_append(self->unsaved, self->edits);
        self->unsaved_trace = tl_prefix_of(snapshot, snapshot->events.length);
    }
    forget_edits(self);
    g_clear_pointer(&self->view_path, g_free);
    g_clear_pointer(&self->draft_path, g_free);
    self->is_due = false;
}
