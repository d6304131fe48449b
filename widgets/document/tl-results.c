#include "tl-results.h"

#include "tl-analyser.h"
#include "tl-worker.h"

struct _TlResults {
    GObject parent_instance;
    TlSnapshot *snapshot;
    TlRulesFile *rules_file;
    GArray *file_rules, *intervals; /* TlRule; either may be NULL */
    GArray *rules;                  /* both together */
    bool is_cancelled;
    TlAnalyser **analyser; /* a GRcBox, shared with the requests; only the worker's thread looks inside */
    TlWorker *worker, *baseline_worker;
    TlAnalysis *analysis, *baseline;
    char *baseline_title;
    TlSnapshot *baseline_snapshot; /* the latest that was asked for, and its title */
    char *asked_title;
};

G_DEFINE_FINAL_TYPE(TlResults, tl_results, G_TYPE_OBJECT)

typedef struct {
    TlSnapshot *snapshot;
    TlAnalyser **analyser;
    char *title; /* of a baseline */
} Request;

static TlAnalyser **share_new_analyser(GArray *rules)
{
    TlAnalyser **shared = g_rc_box_new(TlAnalyser *);
    *shared = tl_analyser_new(rules, TL_ANALYSE_ALL);
    return shared;
}

static void clear_analyser(void *shared)
{
    tl_analyser_free(*(TlAnalyser **)shared);
}

static Request *request_new(TlSnapshot *snapshot, TlAnalyser **analyser, const char *title)
{
    return g_memdup2(&(Request){ tl_snapshot_ref(snapshot), analyser, g_strdup(title) }, sizeof(Request));
}

static void request_free(void *data)
{
    Request *self = data;
    tl_snapshot_unref(self->snapshot);
    g_rc_box_release_full(self->analyser, clear_analyser);
    g_free(self->title);
    g_free(self);
}

static void *analyse(const void *data, TlProgress *progress)
{
    const Request *request = data;
    return tl_analyser_update(*request->analyser, request->snapshot, progress);
}

static void on_analysed(void *owner, const void *request G_GNUC_UNUSED, void *analysis)
{
    TlResults *self = owner;
    g_autoptr(TlAnalysis) old = self->analysis; /* observers use it until they have been told */
    self->analysis = analysis;
    g_signal_emit_by_name(self, "changed");
}

static void on_baseline_analysed(void *owner, const void *request, void *analysis)
{
    TlResults *self = owner;
    g_autoptr(TlAnalysis) old = self->baseline;
    self->baseline = analysis;
    g_free(self->baseline_title);
    self->baseline_title = g_strdup(((const Request *)request)->title);
    g_signal_emit_by_name(self, "changed");
}

static void tl_results_finalize(GObject *object)
{
    TlResults *self = TL_RESULTS(object);
    g_signal_handlers_disconnect_by_data(self->rules_file, self);
    g_object_unref(self->rules_file);
    tl_worker_free(self->worker);
    tl_worker_free(self->baseline_worker);
    g_rc_box_release_full(self->analyser, clear_analyser);
    g_clear_pointer(&self->analysis, tl_analysis_unref);
    g_clear_pointer(&self->baseline, tl_analysis_unref);
    g_clear_pointer(&self->rules, g_array_unref);
    g_clear_pointer(&self->file_rules, g_array_unref);
    g_clear_pointer(&self->intervals, g_array_unref);
    g_clear_pointer(&self->baseline_snapshot, tl_snapshot_unref);
    g_free(self->asked_title);
    g_free(self->baseline_title);
    G_OBJECT_CLASS(tl_results_parent_class)->finalize(object);
}

static void tl_results_class_init(TlResultsClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_results_finalize;
    g_signal_new("changed", TL_TYPE_RESULTS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void tl_results_init(TlResults *self)
{
    static const TlWorkerFuncs funcs = { analyse, on_analysed, request_free, (GDestroyNotify)tl_analysis_unref };
    static const TlWorkerFuncs baseline_funcs = { analyse, on_baseline_analysed, request_free,
                                                  (GDestroyNotify)tl_analysis_unref };
    self->worker = tl_worker_new(&funcs, self);
    self->baseline_worker = tl_worker_new(&baseline_funcs, self);
    self->analyser = share_new_analyser(NULL);
    self->rules_file = g_object_new(TL_TYPE_RULES_FILE, NULL);
    g_signal_connect_swapped(self->rules_file, "read", G_CALLBACK(tl_results_set_rules), self);
}

TlRulesFile *tl_results_get_rules_file(TlResults *self)
{
    return self->rules_file;
}

static void catch_up(TlResults *self)
{
    if (self->snapshot == NULL || self->is_cancelled)
        return;
    tl_worker_queue(self->worker, request_new(self->snapshot, g_rc_box_acquire(self->analyser), NULL));
    if (self->snapshot->is_finished)
        tl_worker_skip_rest(self->worker);
}

static void start_over(TlResults *self)
{
    self->is_cancelled = false;
    tl_worker_cancel(self->worker);
    g_rc_box_release_full(self->analyser, clear_analyser);
    self->analyser = share_new_analyser(self->rules);
}

void tl_results_set_snapshot(TlResults *self, TlSnapshot *snapshot, bool is_new_trace)
{
    self->snapshot = snapshot;
    if (is_new_trace) {
        start_over(self);
        g_clear_pointer(&self->analysis, tl_analysis_unref);
    }
    catch_up(self);
}

TlAnalysis *tl_results_get_analysis(TlResults *self)
{
    return self->analysis;
}

/* It gets the rules too, for the intervals that they define. */
static void analyse_baseline(TlResults *self)
{
    if (self->baseline_snapshot != NULL)
        tl_worker_start(self->baseline_worker,
                        request_new(self->baseline_snapshot, share_new_analyser(self->rules), self->asked_title));
}

static void apply_rules(TlResults *self)
{
    g_autoptr(GArray) old = self->rules;
    self->rules = tl_rules_join(self->file_rules, self->intervals);
    start_over(self);
    catch_up(self);
    analyse_baseline(self);
    g_signal_emit_by_name(self, "changed");
}

static void forget_interval(TlResults *self, const char *name)
{
    for (guint i = 0; self->intervals != NULL && i < self->intervals->len; i++)
        if (g_str_equal(g_array_index(self->intervals, TlRule, i).name, name))
            g_array_remove_index(self->intervals, i);
}

/* An interval that has been saved comes back with the file, and must not be there twice. */
void tl_results_set_rules(TlResults *self, GArray *rules)
{
    g_autoptr(GArray) old = self->file_rules;
    self->file_rules = rules != NULL ? g_array_ref(rules) : NULL;
    for (guint i = 0; rules != NULL && i < rules->len; i++)
        if (g_array_index(rules, TlRule, i).from != NULL)
            forget_interval(self, g_array_index(rules, TlRule, i).name);
    apply_rules(self);
}

void tl_results_add_interval(TlResults *self, const char *name, const char *from, const char *to)
{
    forget_interval(self, name);
    g_autoptr(GArray) old = self->intervals;
    g_autoptr(GArray) added = tl_rules_new_interval(name, from, to);
    self->intervals = tl_rules_join(old, added);
    apply_rules(self);
}

bool tl_results_is_cancelled(TlResults *self)
{
    return self->is_cancelled;
}

void tl_results_set_cancelled(TlResults *self, bool is_cancelled)
{
    g_autoptr(TlAnalysis) old = g_steal_pointer(&self->analysis);
    self->is_cancelled = is_cancelled;
    tl_worker_cancel(self->worker);
    catch_up(self);
    g_signal_emit_by_name(self, "changed");
}

double tl_results_get_progress(TlResults *self)
{
    return self->snapshot != NULL && self->snapshot->is_finished ? tl_worker_get_progress(self->worker) : -1;
}

TlAnalysis *tl_results_get_baseline(TlResults *self, const char **title)
{
    *title = self->baseline_title;
    return self->baseline;
}

void tl_results_set_baseline(TlResults *self, TlSnapshot *snapshot, const char *title)
{
    g_autoptr(TlSnapshot) old = self->baseline_snapshot;
    g_autofree char *old_title = self->asked_title;
    self->baseline_snapshot = tl_snapshot_ref(snapshot);
    self->asked_title = g_strdup(title);
    analyse_baseline(self);
}
