#include "tl-junit.h"

#include "tl-text.h"

#include <string.h>

/* XML has no way to write most control characters, nor U+FFFE and U+FFFF. */
static char *dup_escaped(const char *text)
{
    g_autoptr(GString) printable = g_string_new(NULL);
    tl_text_append_printable(printable, text);
    g_string_replace(printable, "\xef\xbf\xbe", "\xef\xbf\xbd", 0);
    g_string_replace(printable, "\xef\xbf\xbf", "\xef\xbf\xbd", 0);
    return g_markup_escape_text(printable->str, (gssize)printable->len);
}

void tl_junit_add(TlJunit *self, const char *group, const char *name, TlOutcome outcome, const char *message)
{
    g_autofree char *group_text = dup_escaped(group);
    g_autofree char *name_text = dup_escaped(name);
    g_autofree char *text = dup_escaped(message);
    const char *element = outcome == TL_OUTCOME_FAIL ? "failure" : "error";
    if (self->cases == NULL)
        self->cases = g_string_new(NULL);
    self->counts[outcome]++;
    g_string_append_printf(self->cases, "    <testcase classname=\"%s\" name=\"%s\" time=\"0\">\n", group_text,
                           name_text);
    if (outcome == TL_OUTCOME_PASS)
        g_string_append_printf(self->cases, "      <system-out>%s</system-out>\n", text);
    else
        g_string_append_printf(self->cases, "      <%s type=\"%s\" message=\"%s\">%s</%s>\n", element,
                               tl_outcome_get_key(outcome), text, text, element);
    g_string_append(self->cases, "    </testcase>\n");
}

static char *dup_xml(const TlJunit *self, const char *suite)
{
    const unsigned *counts = self->counts;
    g_autofree char *name = g_filename_display_basename(suite);
    g_autofree char *name_text = dup_escaped(name);
    g_autofree char *totals =
        g_strdup_printf("tests=\"%u\" failures=\"%u\" errors=\"%u\"",
                        counts[TL_OUTCOME_PASS] + counts[TL_OUTCOME_UNDECIDED] + counts[TL_OUTCOME_FAIL],
                        counts[TL_OUTCOME_FAIL], counts[TL_OUTCOME_UNDECIDED]);
    return g_strdup_printf(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n  <testsuite name=\"%s\" %s skipped=\"0\">\n"
        "%s  </testsuite>\n</testsuites>\n",
        totals, name_text, totals, self->cases != NULL ? self->cases->str : "");
}

static void print_results(TlCommand *command, const char *key, TlTable *table, const TlJunit *results)
{
    TlOutput *output = &command->output;
    g_autofree char *summary = tl_outcomes_dup_summary(results->counts);
    tl_output_begin_document(output);
    if (output->style == TL_STYLE_JSON)
        tl_json_add_string(&output->json, "result", tl_outcome_get_key(command->outcome));
    tl_output_write_table(output, key, NULL, table);
    tl_output_say_remark(output, summary);
    tl_output_end_document(output);
}

bool tl_command_write_results(TlCommand *command, const char *key, TlTable *table, const TlJunit *results,
                              const char *junit_path, GError **error)
{
    for (TlOutcome outcome = TL_OUTCOME_PASS; outcome <= TL_OUTCOME_FAIL; outcome++)
        command->outcome = results->counts[outcome] > 0 ? outcome : command->outcome;
    if (g_strcmp0(junit_path, "-") != 0)
        print_results(command, key, table, results);
    if (junit_path == NULL)
        return true;
    g_autofree char *xml = dup_xml(results, command->second_path != NULL ? command->second_path : command->path);
    return tl_command_write_file(command, junit_path, xml, strlen(xml), error);
}

void tl_junit_clear(TlJunit *self)
{
    if (self->cases != NULL)
        g_string_free(self->cases, TRUE);
}
