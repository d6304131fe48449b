#include "tl-moments.h"

#include "tl-parts.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define HEAD "Tracelane moments"

enum {
    MOST_FILES = 10, /* for each trigger */
    VERSION = 1,
    MOST_STORED_SIZE = 16 << 20,
};

static void clear_moment(void *moment)
{
    g_free(((TlMoment *)moment)->text);
}

GArray *tl_moments_new(void)
{
    GArray *self = g_array_new(FALSE, FALSE, sizeof(TlMoment));
    g_array_set_clear_func(self, clear_moment);
    return self;
}

/* The newcomer always gets a place, since its file may have worse to come. */
static TlMoment *get_moment(GArray *self, size_t trigger, const char *path)
{
    TlMoment *moments = (TlMoment *)self->data;
    guint n_files = 0;
    guint mildest = 0;
    for (guint i = 0; i < self->len; i++) {
        if (moments[i].trigger != trigger)
            continue;
        if (moments[i].path == path)
            return &moments[i];
        if (n_files++ == 0 || moments[i].weight <= moments[mildest].weight)
            mildest = i;
    }
    TlMoment moment = { trigger, path, .weight = -1, .number = self->len > 0 ? moments[self->len - 1].number + 1 : 1 };
    if (n_files == MOST_FILES)
        g_array_remove_index(self, mildest);
    g_array_append_val(self, moment);
    return &g_array_index(self, TlMoment, self->len - 1);
}

void tl_moments_add(GArray *self, const TlMoment *hit)
{
    TlMoment *moment = get_moment(self, hit->trigger, hit->path);
    moment->recording = hit->recording;
    moment->is_stored &= hit->count == 0 && hit->weight <= moment->weight;
    moment->count = MAX(moment->count + hit->count, 1);
    if (hit->weight <= moment->weight)
        return;
    if (moment->text == NULL || moment->time_ns != hit->time_ns)
        moment->noted_us = g_get_real_time();
    moment->time_ns = hit->time_ns;
    moment->weight = hit->weight;
    g_free(moment->text);
    moment->text = g_strdup(hit->text);
}

void tl_moments_move(GArray *self, const char *path, const char *new_path)
{
    for (TlMoment *moment = (TlMoment *)self->data; moment < (TlMoment *)self->data + self->len; moment++) {
        moment->is_stored &= moment->path != path;
        moment->path = moment->path == path ? new_path : moment->path;
    }
}

static void append_copy(GArray *self, const TlMoment *moment)
{
    g_array_append_vals(self, moment, 1);
    g_array_index(self, TlMoment, self->len - 1).text = g_strdup(moment->text);
}

static int compare_ranks(const void *a, const void *b)
{
    const TlMoment *first = a;
    const TlMoment *second = b;
    if (first->trigger != second->trigger)
        return first->trigger < second->trigger ? -1 : 1;
    return (first->weight < second->weight) - (first->weight > second->weight);
}

GArray *tl_moments_dup_ranked(const GArray *self)
{
    GArray *copy = tl_moments_new();
    for (guint i = 0; i < self->len; i++)
        append_copy(copy, &g_array_index(self, TlMoment, i));
    g_array_sort(copy, compare_ranks);
    return copy;
}

char *tl_moment_dup_text(const TlMoment *self, const char *name)
{
    g_autoptr(GDateTime) noted = g_date_time_new_from_unix_local(self->noted_us / G_USEC_PER_SEC);
    g_autofree char *clock = noted != NULL ? g_date_time_format(noted, "%F %T") : g_strdup("?");
    unsigned long count = self->count;
    if (count == 1)
        return g_strdup_printf(_("%s It was seen at %s, and is in “%s” at @%ld."), self->text, clock, name,
                               (long)self->time_ns);
    return g_strdup_printf(_("%s It was seen at %s, and is in “%s” at @%ld, as the worst of %lu."), self->text, clock,
                           name, (long)self->time_ns, count);
}

/* Storing */

GArray *tl_moments_take_unstored(GArray *self)
{
    TlMoment *moments = (TlMoment *)self->data;
    const char *path = NULL;
    for (guint i = 0; i < self->len; i++)
        path = moments[i].is_stored ? path : moments[i].path;
    GArray *taken = tl_moments_new();
    for (guint i = 0; i < self->len; i++) {
        if (moments[i].path == path)
            append_copy(taken, &moments[i]);
        moments[i].is_stored |= moments[i].path == path;
    }
    return taken;
}

/* Returns: (transfer full): NULL unless it is a list of moments, of any version. */
static GKeyFile *load(const char *list_path)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    GStatBuf status;
    bool is_ours = g_stat(list_path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= MOST_STORED_SIZE &&
                   g_key_file_load_from_file(file, list_path, G_KEY_FILE_NONE, NULL) &&
                   g_key_file_has_group(file, HEAD);
    return is_ours ? g_steal_pointer(&file) : NULL;
}

bool tl_moments_write(const GArray *self, const char *path, GError **error)
{
    g_autofree char *list_path = g_strconcat(path, TL_MOMENTS_SUFFIX, NULL);
    g_autoptr(GKeyFile) old = load(list_path);
    if (old == NULL && g_file_test(list_path, G_FILE_TEST_EXISTS)) {
        g_autofree char *name = g_filename_display_name(list_path);
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_EXIST, _("“%s” exists already, and is no list of moments."),
                    name);
        return false;
    }
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_set_integer(file, HEAD, "version", VERSION);
    for (guint i = 0; i < self->len; i++) {
        const TlMoment *moment = &g_array_index(self, TlMoment, i);
        g_autofree char *group = g_strdup_printf("%u", i + 1);
        g_autofree char *text = g_utf8_make_valid(moment->text, -1);
        g_key_file_set_uint64(file, group, "trigger", moment->trigger);
        g_key_file_set_int64(file, group, "time-ns", moment->time_ns);
        g_key_file_set_int64(file, group, "weight", moment->weight);
        g_key_file_set_uint64(file, group, "count", moment->count);
        g_key_file_set_int64(file, group, "noted-us", moment->noted_us);
        g_key_file_set_string(file, group, "text", text);
    }
    return g_key_file_save_to_file(file, list_path, error);
}

void tl_moments_remove(const char *path)
{
    g_autofree char *list_path = g_strconcat(path, TL_MOMENTS_SUFFIX, NULL);
    g_autoptr(GKeyFile) file = load(list_path);
    if (file != NULL)
        g_unlink(list_path);
}

static void read_list(GArray *self, const char *path)
{
    g_autofree char *list_path = g_strconcat(path, TL_MOMENTS_SUFFIX, NULL);
    g_autoptr(GKeyFile) file = load(list_path);
    if (file == NULL || g_key_file_get_integer(file, HEAD, "version", NULL) != VERSION)
        return;
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group != NULL; group++) {
        TlMoment moment = {
            .trigger = g_key_file_get_uint64(file, *group, "trigger", NULL),
            .path = g_intern_string(path),
            .time_ns = g_key_file_get_int64(file, *group, "time-ns", NULL),
            .weight = g_key_file_get_int64(file, *group, "weight", NULL),
            .text = g_key_file_get_string(file, *group, "text", NULL),
            .count = g_key_file_get_uint64(file, *group, "count", NULL),
            .noted_us = g_key_file_get_int64(file, *group, "noted-us", NULL),
        };
        if (moment.text != NULL)
            g_array_append_val(self, moment);
    }
}

/* A file keeps its list when the capture drops its moment for a worse one, so the mildest are dropped here too. */
GArray *tl_moments_load(const char *path, const TlOptions *options)
{
    GArray *self = tl_moments_new();
    g_autoptr(TlParts) parts = tl_parts_find(path, options);
    for (guint i = 0; i < parts->files->len; i++)
        read_list(self, tl_parts_get(parts, i)->path);
    g_array_sort(self, compare_ranks);
    for (guint i = self->len; i-- > MOST_FILES;)
        if (g_array_index(self, TlMoment, i).trigger == g_array_index(self, TlMoment, i - MOST_FILES).trigger)
            g_array_remove_index(self, i);
    return self;
}
