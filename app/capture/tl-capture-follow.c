/* The side of whoever shows a recording while it is made. */
#include "tl-capture-private.h"

enum {
    CHECK_US = 250000, /* a Cancel is noticed within this */
};

typedef struct {
    TlCapture *capture;
    size_t recording;
    TlLoad *load;
    guint n_seen_files;
    const TlCaptureFile *first_file;
    TlSnapshot *snapshot;
} Follower;

static bool has_ended(const Follower *self)
{
    return self->recording < self->capture->accounts->len || self->capture->has_ended;
}

static bool is_current(const Follower *self)
{
    return self->recording == self->capture->accounts->len && !self->capture->has_ended;
}

static void offer_options(const Follower *self)
{
    TlCapture *capture = self->capture;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->lock);
    if (!is_current(self) || tl_options_equal(capture->options, self->load->options))
        return;
    tl_options_free(capture->options);
    capture->options = tl_options_copy(self->load->options);
    capture->has_new_options = true;
}

/* Returns: (transfer container): the paths of the files that are new to it. Call it with the lock. */
static GPtrArray *list_new_files(Follower *self)
{
    const GPtrArray *files = self->capture->files;
    GPtrArray *paths = g_ptr_array_new();
    for (; self->n_seen_files < files->len; self->n_seen_files++) {
        const TlCaptureFile *file = files->pdata[self->n_seen_files];
        if (file->recording == self->recording && self->first_file == NULL)
            self->first_file = file;
        if (file->recording == self->recording)
            g_ptr_array_add(paths, file->path);
    }
    if (self->first_file != NULL && self->load->path != self->first_file->path)
        g_ptr_array_add(paths, (char *)(self->load->path = self->first_file->path));
    return paths;
}

/* Passes the next snapshot on, if one comes soon. Returns false once there will be no more. */
static bool wait_for_news(Follower *self, GError **error)
{
    TlCapture *capture = self->capture;
    g_mutex_lock(&capture->lock);
    if (!has_ended(self) && (capture->snapshot == self->snapshot || capture->has_new_options || !is_current(self)))
        g_cond_wait_until(&capture->changed, &capture->lock, g_get_monotonic_time() + CHECK_US);
    bool is_ours = is_current(self) && !capture->has_new_options;
    bool has_news = is_ours && capture->snapshot != NULL && capture->snapshot != self->snapshot;
    g_autoptr(TlSnapshot) stale = has_news ? self->snapshot : NULL;
    self->snapshot = has_news ? tl_snapshot_ref(capture->snapshot) : self->snapshot;
    bool is_refused = is_ours && capture->refusal != NULL && (self->snapshot == NULL || capture->needed_option != NULL);
    if (is_refused) {
        g_propagate_error(error, g_error_copy(capture->refusal));
        self->load->needed_option = capture->needed_option;
    }
    bool goes_on = !is_refused && !has_ended(self);
    g_autoptr(GPtrArray) paths = list_new_files(self);
    g_mutex_unlock(&capture->lock);

    for (guint i = 0; i < paths->len; i++)
        tl_inputs_add(self->load->inputs, TL_INPUT_TRACE, paths->pdata[i]);
    if (has_news && self->load->progress != NULL)
        self->load->progress(self->snapshot, -1, self->load->progress_data);
    return goes_on && !g_cancellable_set_error_if_cancelled(self->load->cancellable, error);
}

/* The keeper's last snapshot serves once, and only if it is what the files would give. Otherwise they are read. */
static TlSnapshot *take_result(const Follower *self, GError **error)
{
    TlCapture *capture = self->capture;
    g_mutex_lock(&capture->lock);
    TlAccount *account = self->recording < capture->accounts->len ? capture->accounts->pdata[self->recording] : NULL;
    bool is_as_wanted = account != NULL && tl_options_equal(capture->options, self->load->options);
    TlSnapshot *snapshot = is_as_wanted ? g_steal_pointer(&account->snapshot) : NULL;
    if (account != NULL)
        self->load->path = account->oldest_path;
    else
        g_propagate_error(error, g_error_copy(capture->error));
    g_mutex_unlock(&capture->lock);
    if (snapshot != NULL || account == NULL)
        return snapshot;
    self->load->progress = NULL; /* the live trace stays in view meanwhile */
    return tl_load_run(self->load, error);
}

TlSnapshot *tl_capture_follow(TlCapture *self, size_t recording, TlLoad *load, GError **error)
{
    Follower follower = { self, recording, load };
    GError *failure = NULL;
    tl_inputs_add(load->inputs, TL_INPUT_PROGRAM, tl_options_get(load->options, "elf"));
    offer_options(&follower);
    while (wait_for_news(&follower, &failure))
        ;
    g_clear_pointer(&follower.snapshot, tl_snapshot_unref);
    if (failure == NULL)
        return take_result(&follower, error);
    g_propagate_error(error, failure);
    return NULL;
}
