#include "tl-source.h"

#include "tl-members.h"
#include "tl-peek.h"

#include <glib/gi18n.h>
#include <string.h>

TlSource *tl_source_new(const char *path, const TlOptions *options, GCancellable *cancellable)
{
    TlSource *self = g_new0(TlSource, 1);
    self->path = g_strdup(path);
    self->options = options != NULL ? tl_options_copy(options) : tl_options_new();
    self->next = tl_unpacked_new();
    self->doubts = g_ptr_array_new_with_free_func(g_free);
    self->limits.cancellable = cancellable;
    self->archives = g_ptr_array_new_with_free_func((GDestroyNotify)tl_unpacked_free);
    self->prefix = g_string_new(NULL);
    return self;
}

void tl_source_free(TlSource *self)
{
    g_free(self->path);
    tl_options_free(self->options);
    tl_unpacked_free(self->next);
    g_ptr_array_unref(self->doubts);
    g_ptr_array_unref(self->archives);
    g_string_free(self->prefix, TRUE);
    g_free(self);
}

static void copy_counts(TlDecoding *to, const TlDecoding *from)
{
    to->wrapper_depth = from->wrapper_depth;
    to->n_packed = from->n_packed;
    to->n_unpacked = from->n_unpacked;
}

void tl_source_prepare(const TlSource *self, TlDecoding *decoding)
{
    copy_counts(decoding, &self->limits);
    decoding->unpacked = self->next;
}

/* Returns: (transfer full): the name of what the option "member" names in the archive at hand, or NULL if the option
 * says nothing about that. It may go on into an inner archive. */
static char *dup_wanted(const TlSource *self)
{
    const char *given = tl_options_get(self->options, "member");
    g_autofree char *name = given != NULL ? tl_unpacked_dup_safe_name(given) : NULL;
    return name != NULL && g_str_has_prefix(name, self->prefix->str) ? g_strdup(name + self->prefix->len) : NULL;
}

/* Any file or folder may be named, even one that the search has passed over. */
static TlMember *find_wanted(const char *root, GPtrArray *members, const char *wanted)
{
    for (guint i = 0; i < members->len; i++) {
        const TlMember *member = members->pdata[i];
        if (g_str_equal(member->name, wanted))
            return g_ptr_array_steal_index(members, i);
    }
    g_autofree char *name = g_strdup(wanted);
    for (GFileTest test = G_FILE_TEST_EXISTS;; test = G_FILE_TEST_IS_REGULAR) {
        g_autofree char *path = g_build_filename(root, name, NULL);
        if (g_file_test(path, test))
            return tl_member_new(root, name);
        char *slash = strrchr(name, '/');
        if (slash == NULL)
            return NULL;
        *slash = '\0';
    }
}

static char *dup_full_name(const TlSource *self, const TlMember *member)
{
    return g_strconcat(self->prefix->str, member->name, NULL);
}

static void ask_for_member(TlSource *self, const GPtrArray *members, bool was_named, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < members->len; i++) {
        g_autofree char *name = dup_full_name(self, members->pdata[i]);
        g_string_append_printf(list, "%s“%s”", i > 0 ? ", " : "", name);
    }
    self->needed_option = "member";
    tl_refuse(error, TL_DECODE_ERROR_NEEDS_OPTION,
              was_named ? _("The archive has nothing of that name. Give --member with one of its traces: %s.")
                        : _("The archive holds several traces. Give --member with one of them: %s."),
              list->str);
}

static TlMember *choose(TlSource *self, const char *root, GPtrArray *members, GError **error)
{
    g_autofree char *wanted = dup_wanted(self);
    TlMember *member = wanted != NULL      ? find_wanted(root, members, wanted)
                       : members->len == 1 ? g_ptr_array_steal_index(members, 0)
                                           : NULL;
    if (member != NULL)
        return member;
    if (members->len > 0)
        ask_for_member(self, members, wanted != NULL, error);
    else if (self->doubts->len > 0)
        tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                  _("The archive is damaged or cut short, and no trace could be read from it. Copy it again."));
    else
        tl_refuse(error, TL_DECODE_ERROR_UNRECOGNIZED,
                  _("The archive holds no trace that Tracelane recognises. To try one of its files, give --member "
                    "NAME."));
    return NULL;
}

/* Even damage elsewhere counts, since there is no telling whose files it has swallowed. */
static void doubt_damage(TlSource *self, const TlUnpacked *archive, const TlBuilder *builder)
{
    if (archive->is_damaged || (builder != NULL && tl_builder_get_doubt(builder, TL_DOUBT_OMISSION) != NULL))
        g_ptr_array_add(self->doubts, g_strdup(_("The archive is damaged or cut short, so a part of the trace may be "
                                                 "missing or wrong. Copy it again.")));
}

static void doubt_troubled(TlSource *self, const TlUnpacked *archive, const TlMember *member)
{
    for (guint i = 0; i < archive->troubled->len; i++) {
        g_autofree char *name = g_utf8_make_valid(archive->troubled->pdata[i], -1);
        if (name[0] == '\0' || g_str_has_prefix(name, member->stem)) {
            g_ptr_array_add(self->doubts,
                            g_strdup_printf(_("“%s” may belong to the trace, but the archive has it twice, or not as "
                                              "a plain file. Unpack the archive, and open the trace there."),
                                            name));
            return;
        }
    }
}

bool tl_source_enter(TlSource *self, const TlDecoding *decoding, GPtrArray *names, GError **error)
{
    const TlUnpacked *archive = self->next;
    g_ptr_array_add(self->archives, self->next);
    self->next = tl_unpacked_new();
    self->is_at_member = false;
    self->next->n_members = archive->n_members;
    copy_counts(&self->limits, decoding);
    doubt_damage(self, archive, decoding->builder);

    TlDecoding search = self->limits;
    g_autoptr(GPtrArray) members = tl_members_find(archive->root, &search);
    if (g_cancellable_set_error_if_cancelled(self->limits.cancellable, error))
        return false;
    if (names != NULL && (members->len > 1 || names->len <= 1)) {
        g_ptr_array_set_size(names, 0);
        for (guint i = 0; i < members->len; i++)
            g_ptr_array_add(names, dup_full_name(self, members->pdata[i]));
    }
    g_autoptr(TlMember) member = choose(self, archive->root, members, error);
    if (member == NULL)
        return false;
    doubt_troubled(self, archive, member);
    if (member->has_siblings && tl_options_get(self->options, "alone") == NULL)
        tl_options_store(self->options, "siblings", "1");
    g_free(self->path);
    self->path = g_build_filename(archive->root, member->name, NULL);
    g_string_append_printf(self->prefix, "%s/", member->name);
    self->is_at_member = true;
    return true;
}

void tl_source_explain(const TlSource *self, GError **error)
{
    if (!self->is_at_member || (*error)->domain != TL_DECODE_ERROR)
        return;
    g_autofree char *name = g_strndup(self->prefix->str, self->prefix->len - 1);
    if (!g_str_equal(name, "."))
        g_prefix_error(error, _("Could not read “%s”: "), name);
    if (self->doubts->len > 0)
        g_prefix_error(error, "%s ", (const char *)self->doubts->pdata[0]);
}

bool tl_source_unpack(TlSource *self, GError **error)
{
    while (g_file_test(self->path, G_FILE_TEST_IS_REGULAR)) {
        TlDecoding decoding = { .options = self->options, .cancellable = self->limits.cancellable };
        tl_source_prepare(self, &decoding);
        g_autoptr(GError) failure = NULL;
        if (!tl_peek(self->path, &decoding, &failure).is_archive)
            break;
        if (failure != NULL) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        if (!tl_source_enter(self, &decoding, NULL, error))
            return false;
    }
    return true;
}
