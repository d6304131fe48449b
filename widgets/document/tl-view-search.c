#include "tl-view-search.h"

#include "tl-stored-view.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define TRACE "trace"
#define DRAFT_PREFIX "draft-"

enum {
    N_SAMPLED_PIECES = 16,
    PIECE_SIZE = 16 << 10,
    /* As a trace of several CPUs grows, one CPU's new events may sort in among this many of the others' last. */
    N_UNSETTLED_EVENTS = 1000,
};

TlPrefix tl_prefix_of(const TlSnapshot *snapshot, uint64_t n_events)
{
    return (TlPrefix){ n_events, tl_event_log_get_digest(&snapshot->events, n_events) };
}

bool tl_prefix_begins(TlPrefix self, const TlSnapshot *snapshot)
{
    return self.n_events <= snapshot->events.length && tl_prefix_of(snapshot, self.n_events).digest == self.digest;
}

static uint64_t digest_pieces(int fd, uint64_t size)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    uint8_t piece[PIECE_SIZE];
    size_t piece_size = MIN(size, sizeof piece);
    for (uint64_t i = 0; i < N_SAMPLED_PIECES; i++) {
        ssize_t n_read = pread(fd, piece, piece_size, (off_t)((size - piece_size) * i / (N_SAMPLED_PIECES - 1)));
        g_checksum_update(checksum, piece, MAX(n_read, 0));
    }
    g_autofree char *digits = g_strndup(g_checksum_get_string(checksum), 16);
    return g_ascii_strtoull(digits, NULL, 16);
}

TlFileSample tl_file_sample_take(const char *path, uint64_t max_size)
{
    struct stat status;
    bool is_file = path != NULL && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    int fd = is_file ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd < 0)
        return (TlFileSample){ 0 };
    TlFileSample self = { 0 };
    uint8_t magic[2];
    if (pread(fd, magic, sizeof magic, 0) == sizeof magic) {
        self.size = MIN((uint64_t)status.st_size, max_size);
        self.digest = digest_pieces(fd, self.size);
        self.magic = magic[0] << 8 | magic[1];
    }
    close(fd);
    return self;
}

bool tl_file_sample_begins(TlFileSample self, const char *path)
{
    TlFileSample other = tl_file_sample_take(path, self.size);
    return other.size == self.size && other.digest == self.digest;
}

static char *dup_folder(void)
{
    return g_build_filename(g_get_user_data_dir(), "tracelane", "views", NULL);
}

static char *dup_path_of(const char *stem)
{
    g_autofree char *folder = dup_folder();
    return g_strconcat(folder, "/", stem, ".ini", NULL);
}

static uint64_t count_settled(uint64_t n_events)
{
    return n_events - MIN(n_events, N_UNSETTLED_EVENTS);
}

/* The name says enough to pass over other traces' views without opening them. */
char *tl_view_search_dup_path(const TlSnapshot *snapshot)
{
    TlPrefix all = tl_prefix_of(snapshot, snapshot->events.length);
    TlPrefix settled = tl_prefix_of(snapshot, count_settled(all.n_events));
    g_autofree char *stem =
        g_strdup_printf("%016" PRIx64 "-%016" PRIx64 "-%016" PRIx64, all.n_events, all.digest, settled.digest);
    return dup_path_of(stem);
}

char *tl_view_search_dup_draft_path(void)
{
    g_autofree char *stem = g_strdup_printf(DRAFT_PREFIX "%016" PRIx64 "-%08x", g_get_real_time(), g_random_int());
    return dup_path_of(stem);
}

void tl_view_search_describe(GKeyFile *file, const TlSnapshot *snapshot)
{
    g_key_file_set_uint64(file, TRACE, "capture", snapshot->capture_id);
    if (snapshot->n_cpus == 1)
        return;
    g_autoptr(GString) times = g_string_new(NULL);
    tl_event_log_append_times(&snapshot->events, count_settled(snapshot->events.length), N_UNSETTLED_EVENTS, times);
    g_key_file_set_value(file, TRACE, "last-times-ns", g_strchug(times->str));
}

void tl_view_search_describe_draft(GKeyFile *file, const TlSnapshot *snapshot, uint64_t n_sure_events,
                                   TlFileSample sample)
{
    g_key_file_set_uint64(file, TRACE, "capture", snapshot->capture_id);
    g_key_file_set_uint64(file, TRACE, "events", snapshot->events.length);
    g_key_file_set_uint64(file, TRACE, "digest", tl_prefix_of(snapshot, snapshot->events.length).digest);
    g_key_file_set_uint64(file, TRACE, "sure-events", n_sure_events);
    g_key_file_set_uint64(file, TRACE, "sure-digest", tl_prefix_of(snapshot, n_sure_events).digest);
    g_key_file_set_uint64(file, TRACE, "file-size", sample.size);
    g_key_file_set_uint64(file, TRACE, "file-digest", sample.digest);
    g_key_file_set_uint64(file, TRACE, "file-magic", sample.magic);
}

typedef struct {
    const TlSnapshot *snapshot;
    const char *path;
    bool is_whole;
    uint64_t size, magic; /* of the file at that path */
    GArray *found;        /* TlFoundView */
} Search;

static void clear_found(void *data)
{
    TlFoundView *found = data;
    g_free(found->path);
    g_key_file_unref(found->file);
}

static void add(const Search *self, const char *path, GKeyFile *file, bool is_outdated, bool is_mergeable)
{
    g_array_append_vals(self->found, &(TlFoundView){ g_strdup(path), g_key_file_ref(file), is_outdated, is_mergeable },
                        1);
}

/* Whether the stored last times all occur, in order, soon after @row. */
static bool has_last_times(const Search *self, GKeyFile *file, uint64_t row)
{
    enum {
        MOST_ROWS = 100 * N_UNSETTLED_EVENTS
    };
    g_autofree char *text = g_key_file_get_value(file, TRACE, "last-times-ns", NULL);
    if (text == NULL || text[0] == '\0')
        return false;
    TlEventReader reader;
    tl_event_reader_init(&reader, &self->snapshot->events, row);
    g_auto(GStrv) times = g_strsplit(text, " ", -1);
    for (char **time = times; *time != NULL; time++) {
        int64_t time_ns = g_ascii_strtoll(*time, NULL, 10);
        const TlEvent *event;
        do
            event = reader.row < row + MOST_ROWS ? tl_event_reader_next(&reader) : NULL;
        while (event != NULL && event->time_ns < time_ns);
        if (event == NULL || event->time_ns != time_ns)
            return false;
    }
    return true;
}

static uint64_t get_number(GKeyFile *file, const char *key)
{
    return g_key_file_get_uint64(file, TRACE, key, NULL);
}

static bool is_of_same_capture(const Search *self, GKeyFile *file)
{
    return self->snapshot->capture_id != 0 && get_number(file, "capture") == self->snapshot->capture_id;
}

static void try_view(const Search *self, const char *path, const char *name)
{
    g_auto(GStrv) parts = g_strsplit_set(name, "-.", -1);
    if (g_strv_length(parts) != 4)
        return;
    TlPrefix all = { g_ascii_strtoull(parts[0], NULL, 16), g_ascii_strtoull(parts[1], NULL, 16) };
    TlPrefix settled = { count_settled(all.n_events), g_ascii_strtoull(parts[2], NULL, 16) };
    bool is_prefix = tl_prefix_begins(all, self->snapshot);
    bool may_be_interleaved = self->snapshot->n_cpus != 1 && all.n_events < self->snapshot->events.length &&
                              tl_prefix_begins(settled, self->snapshot);
    g_autoptr(GKeyFile) file =
        is_prefix || may_be_interleaved || self->snapshot->capture_id != 0 ? tl_stored_view_read(path) : NULL;
    if (is_prefix || (may_be_interleaved && has_last_times(self, file, settled.n_events)))
        add(self, path, file, false, false);
    else if (is_of_same_capture(self, file))
        add(self, path, file, true, false);
}

/* The bytes decide where they can be compared, and else the events. */
static void try_draft(const Search *self, const char *path)
{
    g_autoptr(GKeyFile) file = tl_stored_view_read(path);
    TlFileSample then = { get_number(file, "file-size"), get_number(file, "file-digest"),
                          get_number(file, "file-magic") };
    if (then.size > 0 && self->size > 0 && then.magic == self->magic) {
        if (tl_file_sample_begins(then, self->path))
            add(self, path, file, false, self->is_whole && then.size == self->size);
        else if (is_of_same_capture(self, file))
            add(self, path, file, false, false);
        return;
    }
    TlPrefix prefix = { get_number(file, "events"), get_number(file, "digest") };
    bool is_of_all = self->is_whole && prefix.n_events == self->snapshot->events.length;
    if (self->is_whole && prefix.n_events > self->snapshot->events.length)
        prefix = (TlPrefix){ get_number(file, "sure-events"), get_number(file, "sure-digest") };
    if (prefix.n_events > 0 && tl_prefix_begins(prefix, self->snapshot))
        add(self, path, file, false, is_of_all);
    else if (is_of_same_capture(self, file))
        add(self, path, file, false, false);
}

static void try_version_1(const Search *self, const char *key, bool is_mergeable)
{
    g_autofree char *path = dup_path_of(key);
    g_autoptr(GKeyFile) file = g_file_test(path, G_FILE_TEST_EXISTS) ? tl_stored_view_read(path) : NULL;
    if (file != NULL)
        add(self, path, file, true, is_mergeable);
}

/* Version 1 named a draft by the SHA-256 of the trace's URI and first time. */
static void try_version_1_draft(const Search *self)
{
    g_autofree char *uri = self->path != NULL ? g_filename_to_uri(self->path, NULL, NULL) : NULL;
    g_autofree char *text = uri != NULL ? g_strdup_printf("%s %" PRId64, uri, self->snapshot->range.start_ns) : NULL;
    g_autofree char *key = text != NULL ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1) : NULL;
    if (key != NULL)
        try_version_1(self, key, self->is_whole);
}

/* What wrote version 1 showed the recorded times, unless it was asked to shift them. */
static void try_version_1_view(const Search *self)
{
    g_autofree char *key = tl_event_log_dup_old_key(&self->snapshot->events);
    try_version_1(self, key, false);
    if (self->snapshot->unshifted_key != NULL)
        try_version_1(self, self->snapshot->unshifted_key, false);
}

/* A draft that can be merged holds edits that no view has yet, so it overrules them all. Any other draft stays for
 * good, and must not bring back what was removed since. Within a rank, names sort views by length and drafts by age. */
static int get_rank(const TlFoundView *self)
{
    bool is_draft = g_str_has_prefix(strrchr(self->path, '/') + 1, DRAFT_PREFIX);
    return self->is_mergeable ? 3 : self->is_outdated ? 0 : is_draft ? 1 : 2;
}

static int compare_found(const void *a, const void *b)
{
    const TlFoundView *first = a;
    const TlFoundView *second = b;
    return get_rank(first) != get_rank(second) ? get_rank(first) - get_rank(second) : strcmp(first->path, second->path);
}

GArray *tl_view_search_run(const TlSnapshot *snapshot, const char *path, bool is_whole)
{
    TlFileSample sample = tl_file_sample_take(path, UINT64_MAX);
    Search self = {
        snapshot, path, is_whole, sample.size, sample.magic, g_array_new(FALSE, FALSE, sizeof(TlFoundView))
    };
    g_array_set_clear_func(self.found, clear_found);
    try_version_1_draft(&self);
    if (is_whole)
        try_version_1_view(&self);
    g_autofree char *folder = dup_folder();
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *view_path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, ".ini") && g_str_has_prefix(name, DRAFT_PREFIX))
            try_draft(&self, view_path);
        else if (g_str_has_suffix(name, ".ini") && is_whole)
            try_view(&self, view_path, name);
    }
    g_array_sort(self.found, compare_found);
    return self.found;
}
