#include "tl-night.h"

#include "tl-text.h"

#include "tl-command.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <unistd.h>

#define NOT_GIVEN INT_MIN

void tl_night_clear(TlNight *self)
{
    g_free(self->size);
    g_free(self->duration);
    g_free(self->rules_path);
    g_free(self->margin);
    g_strfreev(self->kinds);
    tl_plan_clear(&self->plan);
}

GOptionEntry *tl_night_dup_entries(TlNight *self, const GOptionEntry *entries)
{
    const GOptionEntry own[] = {
        { "rotate-size", 0, 0, G_OPTION_ARG_FILENAME, &self->size,
          N_("Begin a new file after this much, such as 100MB"), N_("SIZE") },
        { "rotate-time", 0, 0, G_OPTION_ARG_FILENAME, &self->duration, N_("Begin a new file after this long"),
          N_("DURATION") },
        { "ring", 0, 0, G_OPTION_ARG_INT, &self->n_files, N_("Keep only the last N files, and those around a trigger"),
          N_("N") },
        { "rules", 0, 0, G_OPTION_ARG_FILENAME, &self->rules_path, N_("Trigger when a rule of this file is broken"),
          N_("RULES") },
        { "on-finding", 0, 0, G_OPTION_ARG_STRING_ARRAY, &self->kinds,
          N_("Trigger on findings of these kinds, or of “any”"), N_("KIND,…") },
        { "on-message", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->plan.messages,
          N_("Trigger on a message that holds this text"), N_("TEXT") },
        { "margin", 0, 0, G_OPTION_ARG_FILENAME, &self->margin,
          N_("Keep this much before and after a trigger; 5s by default"), N_("DURATION") },
        { "stop-on-trigger", 0, 0, G_OPTION_ARG_NONE, &self->stops, N_("Stop after the first trigger and its margin"),
          NULL },
    };
    self->n_files = NOT_GIVEN;
    GArray *all = g_array_new(TRUE, FALSE, sizeof *entries);
    for (; entries->long_name != NULL; entries++)
        g_array_append_vals(all, entries, 1);
    return (GOptionEntry *)g_array_free(g_array_append_vals(all, own, G_N_ELEMENTS(own)), FALSE);
}

static bool plan_files(TlNight *self, GError **error)
{
    TlPlan *plan = &self->plan;
    int64_t size = 0;
    if (self->size != NULL && (!tl_size_parse(self->size, &size) || size == 0))
        return tl_usage_error(error, _("“%s” is not a size such as 500kB, 100MB or 2GB."), self->size);
    plan->file_size = size;
    if (self->duration != NULL &&
        (!tl_duration_parse(self->duration, &plan->file_duration_ns) || plan->file_duration_ns <= 0))
        return tl_usage_error(error, _("“%s” is not a duration such as 10s, 5min or 12h."), self->duration);
    if (self->is_piped && tl_plan_rotates(plan))
        return tl_usage_error(error, _("Standard output cannot be rotated. Name a file with -o."));
    if (self->n_files == NOT_GIVEN)
        return true;
    if (self->n_files < 1 || !tl_plan_rotates(plan))
        return tl_usage_error(error, _("--ring needs a number from 1 up, and --rotate-size or --rotate-time."));
    plan->n_files = self->n_files;
    return true;
}

static bool add_kinds(TlPlan *plan, const char *list, GError **error)
{
    g_auto(GStrv) words = g_strsplit(list[0] != '\0' ? list : " ", ",", -1);
    for (char **word = words; *word != NULL; word++) {
        TlFindingKind kind;
        if (tl_finding_kind_parse(g_strstrip(*word), &kind)) {
            plan->finding_kinds |= 1U << kind;
        } else if (g_str_equal(*word, "any")) {
            plan->finding_kinds = TL_ALL_FINDING_KINDS;
        } else {
            g_autoptr(GString) known = g_string_new("any");
            for (kind = 0; kind < TL_N_FINDING_KINDS; kind++)
                g_string_append_printf(known, ", %s", tl_finding_kind_get_key(kind));
            return tl_usage_error(error, _("“%s” is no kind of finding. The kinds are: %s."), *word, known->str);
        }
    }
    return true;
}

static bool plan_triggers(TlNight *self, GError **error)
{
    TlPlan *plan = &self->plan;
    for (char **list = self->kinds; list != NULL && *list != NULL; list++)
        if (!add_kinds(plan, *list, error))
            return false;
    for (char **text = plan->messages; text != NULL && *text != NULL; text++)
        if (**text == '\0' || !g_utf8_validate(*text, -1, NULL))
            return tl_usage_error(error, _("--on-message needs some text, in UTF-8."));
    if (self->rules_path != NULL && (plan->rules = tl_command_read_rules(self->rules_path, error)) == NULL)
        return false;
    plan->stops = self->stops;
    plan->margin_ns = TL_DEFAULT_MARGIN_NS;
    if (self->margin != NULL && (!tl_duration_parse(self->margin, &plan->margin_ns) || plan->margin_ns < 0))
        return tl_usage_error(error, _("“%s” is not a duration such as 10s, 5min or 12h."), self->margin);
    if ((self->margin != NULL || plan->stops) && !tl_plan_has_triggers(plan))
        return tl_usage_error(error, _("Give a trigger with --rules, --on-finding or --on-message."));
    return true;
}

bool tl_night_make_plan(TlNight *self, bool is_piped, GError **error)
{
    self->is_piped = is_piped;
    return plan_files(self, error) && plan_triggers(self, error);
}

void tl_clear_status_line(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

static void tell_moment(const TlNight *self, bool is_worst, const TlMoment *moment)
{
    g_autofree char *name = g_filename_display_name(self->is_piped ? "-" : moment->path);
    g_autofree char *text = tl_moment_dup_text(moment, name);
    tl_clear_status_line();
    tl_print_notice(is_worst ? _("worst: %s") : _("trigger: %s"), text);
}

static void tell_warning(const char *text)
{
    tl_clear_status_line();
    tl_print_notice(_("warning: %s"), text);
}

void tl_night_tell_news(TlNight *self, TlCapture *capture, const TlCaptureStatus *status)
{
    for (char *warning; (warning = tl_capture_take_warning(capture)) != NULL; g_free(warning))
        tell_warning(warning);
    if (status->is_uncuttable && !self->has_told_uncuttable)
        tell_warning(tl_capture_get_uncuttable_text());
    self->has_told_uncuttable = status->is_uncuttable;
    if (status->n_hits == self->n_told_hits)
        return;
    self->n_told_hits = status->n_hits;
    g_autoptr(GArray) moments = tl_capture_dup_moments(capture);
    uint64_t n_told = self->n_told_moments;
    for (guint i = 0; i < moments->len; i++) {
        const TlMoment *moment = &g_array_index(moments, TlMoment, i);
        if (moment->number > n_told)
            tell_moment(self, false, moment);
        self->n_told_moments = MAX(self->n_told_moments, moment->number);
    }
}

/* A remark on one recording would only distract from another that has failed. */
static TlOutcome tell_outcome(TlCapture *capture)
{
    TlOutcome outcome = TL_OUTCOME_PASS;
    const TlAccount *account;
    for (size_t i = 0; (account = tl_capture_get_account(capture, i)) != NULL; i++)
        outcome = MAX(outcome, account->outcome);
    for (size_t i = 0; (account = tl_capture_get_account(capture, i)) != NULL; i++)
        if (account->remark != NULL && account->outcome == outcome)
            tl_print_notice("%s", account->remark);
    return outcome;
}

TlOutcome tl_night_conclude(const TlNight *self, TlCapture *capture, const TlCaptureStatus *status)
{
    unsigned long n_hits = status->n_hits;
    if (status->is_stopped_by_trigger)
        tl_print_notice(_("A trigger stopped the recording."));
    if (n_hits > 0)
        tl_print_notice(ngettext("Triggers fired %lu time.", "Triggers fired %lu times.", n_hits), n_hits);
    g_autoptr(GArray) moments = tl_capture_dup_moments(capture);
    for (guint i = 0; i < moments->len; i++)
        tell_moment(self, true, &g_array_index(moments, TlMoment, i));
    TlOutcome outcome = tell_outcome(capture);
    if (n_hits == 0 && outcome == TL_OUTCOME_PASS && tl_plan_has_triggers(&self->plan) &&
        tl_capture_get_account(capture, 0) != NULL)
        tl_print_notice(_("No trigger fired."));
    return outcome;
}
