/* The parser says in which line each rule stands, and afterwards it proves that the edit did what was meant. */
#include "tl-rules-edit.h"

#include "tl-rules-lines.h"
#include "tl-sink.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <string.h>

TlRuleChange tl_rule_change_make(const TlRule *rule, bool is_set)
{
    TlRuleChange self = { *rule, is_set, is_set, rule->limit };
    char **texts[] = { &self.rule.name, &self.rule.path, &self.rule.from, &self.rule.to };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = (char *)g_intern_string(*texts[i]);
    return self;
}

bool tl_rule_shares_section(const TlRule *self, const TlRule *other)
{
    return g_str_equal(tl_rule_get_section(self), tl_rule_get_section(other)) && g_str_equal(self->name, other->name) &&
           g_strcmp0(self->path, other->path) == 0;
}

bool tl_rule_shares_key(const TlRule *self, const TlRule *other)
{
    return tl_rule_shares_section(self, other) && g_str_equal(self->key, other->key) && self->finding == other->finding;
}

TlTimeText tl_rule_spell_limit(const TlRule *self)
{
    TlTimeText out;
    g_autoptr(GString) text = g_string_new(NULL);
    if (self->test == TL_RULE_FORBID) {
        g_string_append(text, tl_finding_kind_get_key(self->finding));
    } else if (self->unit == TL_UNIT_NS) {
        g_string_append(text, tl_duration_format_exact(self->limit).text);
        g_string_replace(text, "µ", "u", 0);
        g_string_replace(text, " ", "", 0);
    } else if (self->unit == TL_UNIT_SHARE) {
        int64_t percent = TL_WHOLE_SHARE / 100;
        g_string_printf(text, "%" PRId64 ".%07" PRId64, self->limit / percent, self->limit % percent);
        while (text->str[text->len - 1] == '0')
            g_string_truncate(text, text->len - 1);
        g_string_append_c(g_string_truncate(text, text->len - (text->str[text->len - 1] == '.')), '%');
    } else {
        g_string_printf(text, "%" PRId64 "%s", self->limit, self->unit == TL_UNIT_BYTES ? "B" : "");
    }
    g_strlcpy(out.text, text->str, sizeof out.text);
    return out;
}

/* Returns: (transfer full): the rules, of which there may be none here. */
static GArray *parse(GBytes *bytes, GError **error)
{
    g_autoptr(GError) failure = NULL;
    size_t size = g_bytes_get_size(bytes);
    GArray *rules = tl_rules_parse(size > 0 ? g_bytes_get_data(bytes, NULL) : "", size, &failure);
    if (g_error_matches(failure, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_NOT_FOUND))
        return g_array_new(FALSE, FALSE, sizeof(TlRule));
    if (rules == NULL)
        g_propagate_error(error, g_steal_pointer(&failure));
    return rules;
}

static const TlRule *get_rule(const GArray *rules, guint index)
{
    return &g_array_index(rules, TlRule, index);
}

/* Which rules a change is about */

static bool is_about(const TlRuleChange *self, const TlRule *rule)
{
    return (self->rule.test == TL_RULE_OCCURS ? tl_rule_shares_section : tl_rule_shares_key)(&self->rule, rule);
}

static bool has_limit(const TlRule *rule)
{
    return rule->test != TL_RULE_OCCURS && rule->test != TL_RULE_FORBID;
}

/* A file may limit one thing twice, in two sections. The limit then tells which is meant. */
static bool replaces(const TlRuleChange *self, const TlRule *rule)
{
    return is_about(self, rule) && (!has_limit(&self->rule) || (self->was_set && rule->limit == self->old_limit));
}

static bool is_result(const TlRuleChange *self, const TlRule *rule)
{
    if (self->rule.test == TL_RULE_OCCURS)
        return is_about(self, rule) && g_str_equal(rule->from, self->rule.from) && g_str_equal(rule->to, self->rule.to);
    return is_about(self, rule) && rule->limit == self->rule.limit && rule->unit == self->rule.unit;
}

static bool shares_section(const TlRuleChange *self, const TlRule *rule)
{
    return tl_rule_shares_section(&self->rule, rule);
}

static const TlRule *find_last(const GArray *rules, bool (*fits)(const TlRuleChange *, const TlRule *),
                               const TlRuleChange *change)
{
    for (guint i = rules->len; i > 0; i--)
        if (fits(change, get_rule(rules, i - 1)))
            return get_rule(rules, i - 1);
    return NULL;
}

/* Editing */

static void add_section(TlRulesLines *lines, const TlRule *rule, const char *line)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *header =
        g_strdup_printf("[%s%s%s]", tl_rule_get_section(rule), rule->name[0] != '\0' ? " " : "", rule->name);
    g_strv_builder_add(builder, header);
    if (rule->path != NULL && !g_str_equal(rule->path, rule->name)) {
        g_autofree char *path = g_strconcat("path = ", rule->path, NULL);
        g_strv_builder_add(builder, path);
    }
    if (rule->from != NULL) {
        g_autofree char *from = g_strdup_printf("from = \"%s\"", rule->from);
        g_autofree char *to = g_strdup_printf("to = \"%s\"", rule->to);
        g_strv_builder_add_many(builder, from, to, NULL);
    }
    if (rule->test != TL_RULE_OCCURS)
        g_strv_builder_add(builder, line);
    g_auto(GStrv) section = g_strv_builder_end(builder);
    tl_rules_lines_append(lines, (const char *const *)section);
}

static void add_rule(TlRulesLines *lines, const GArray *rules, const TlRuleChange *change)
{
    g_autofree char *line = g_strdup_printf("%s = %s", change->rule.key, tl_rule_spell_limit(&change->rule).text);
    const TlRule *last = find_last(rules, shares_section, change);
    if (last != NULL)
        tl_rules_lines_insert(lines, MAX(last->line, MAX(last->section_lines.from, last->section_lines.to)), line);
    else
        add_section(lines, &change->rule, line);
}

static void set_rule(TlRulesLines *lines, const TlRule *old, const TlRule *rule)
{
    if (has_limit(rule))
        tl_rules_lines_set_value(lines, old->line, tl_rule_spell_limit(rule).text);
    if (rule->test != TL_RULE_OCCURS)
        return;
    g_autofree char *from = g_strdup_printf("\"%s\"", rule->from);
    g_autofree char *to = g_strdup_printf("\"%s\"", rule->to);
    tl_rules_lines_set_value(lines, old->section_lines.from, from);
    tl_rules_lines_set_value(lines, old->section_lines.to, to);
}

/* One line may forbid several kinds of finding. Returns whether any is left. */
static bool allow_finding(TlRulesLines *lines, const GArray *rules, const TlRule *old)
{
    g_autoptr(GString) rest = g_string_new(NULL);
    for (guint i = 0; i < rules->len; i++) {
        const TlRule *rule = get_rule(rules, i);
        if (rule->line == old->line && rule->finding != old->finding)
            g_string_append_printf(rest, "%s%s", rest->len > 0 ? "; " : "", tl_finding_kind_get_key(rule->finding));
    }
    if (rest->len > 0)
        tl_rules_lines_set_value(lines, old->line, rest->str);
    return rest->len > 0;
}

/* A section without a rule is an error, so it goes too; but not an interval, which is worth measuring without one. */
static void remove_rule(TlRulesLines *lines, const GArray *rules, guint index, bool with_interval)
{
    const TlRule *old = get_rule(rules, index);
    if (old->test == TL_RULE_FORBID && allow_finding(lines, rules, old))
        return;
    if (old->test != TL_RULE_OCCURS)
        tl_rules_lines_remove(lines, old->line);
    unsigned header = old->section_lines.header;
    bool has_others = (index > 0 && get_rule(rules, index - 1)->section_lines.header == header) ||
                      (index + 1 < rules->len && get_rule(rules, index + 1)->section_lines.header == header);
    if (has_others || old->name[0] == '\0' || (old->from != NULL && !with_interval))
        return;
    const unsigned numbers[] = { old->section_lines.path, old->section_lines.from, old->section_lines.to };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (numbers[i] > 0)
            tl_rules_lines_remove(lines, numbers[i]);
    tl_rules_lines_remove_header(lines, header);
}

static GBytes *edit_lines(GBytes *bytes, const GArray *rules, const TlRule *old, const TlRuleChange *change)
{
    g_autoptr(TlRulesLines) lines = tl_rules_lines_new(bytes);
    if (lines == NULL)
        return NULL;
    if (old == NULL)
        add_rule(lines, rules, change);
    else if (change->is_set)
        set_rule(lines, old, &change->rule);
    else
        remove_rule(lines, rules, (guint)(old - get_rule(rules, 0)), change->rule.test == TL_RULE_OCCURS);
    return tl_rules_lines_join(lines);
}

/* Proving */

/* Returns: (transfer full): all that the change must leave alone, as text. */
static char *dup_others(const GArray *rules, const TlRuleChange *change)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < rules->len; i++) {
        const TlRule *rule = get_rule(rules, i);
        if (is_about(change, rule) || (rule->from != NULL && shares_section(change, rule)))
            continue;
        const char *texts[] = { tl_rule_get_section(rule), rule->name, rule->key, rule->path, rule->from, rule->to };
        for (size_t j = 0; j < G_N_ELEMENTS(texts); j++)
            g_string_append_printf(out, "%s\n", texts[j] != NULL ? texts[j] : "");
        g_string_append_printf(out, "%s\n", tl_rule_spell_limit(rule).text);
    }
    return g_string_free(out, FALSE);
}

static guint count_about(const GArray *rules, const TlRuleChange *change)
{
    guint count = 0;
    for (guint i = 0; i < rules->len; i++)
        count += is_about(change, get_rule(rules, i));
    return count;
}

static bool reads_back(GBytes *edited, const GArray *before, const TlRuleChange *change)
{
    g_autoptr(GArray) after = parse(edited, NULL);
    if (after == NULL)
        return false;
    g_autofree char *others_before = dup_others(before, change);
    g_autofree char *others_after = dup_others(after, change);
    return g_str_equal(others_before, others_after) &&
           (change->is_set ? find_last(after, is_result, change) != NULL
                           : count_about(after, change) < count_about(before, change));
}

static GBytes *refuse(GError **error, const char *message)
{
    g_set_error_literal(error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_INVALID_VALUE, message);
    return NULL;
}

GBytes *tl_rules_edit(GBytes *bytes, const TlRuleChange *change, GError **error)
{
    g_autoptr(GArray) rules = parse(bytes, error);
    if (rules == NULL)
        return NULL;
    const TlRule *old = find_last(rules, replaces, change);
    const TlRule *other = find_last(rules, is_about, change);
    if (old == NULL && (change->is_set ? find_last(rules, is_result, change) != NULL : other == NULL))
        return g_bytes_ref(bytes);
    if (old == NULL && other != NULL) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_AGAIN,
                    _("Line %u has “%s = %s” by now, which would be lost. Cancel, and set the limit anew."),
                    other->line, other->key, tl_rule_spell_limit(other).text);
        return NULL;
    }
    g_autoptr(GBytes) edited = edit_lines(bytes, rules, old, change);
    if (edited == NULL)
        return refuse(error, _("The file’s encoding cannot hold this rule. Save it as UTF-8."));
    if (!reads_back(edited, rules, change))
        return refuse(
            error, _("A rules file cannot spell this rule, since a name or a text has a sign that would be misread."));
    return g_steal_pointer(&edited);
}

bool tl_rules_edit_file(const char *path, const GArray *changes, GError **error)
{
    static GMutex lock; /* two tabs may have the same file */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    bool is_file = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    g_autoptr(GBytes) bytes = is_file ? tl_rules_read_bytes(path, error) : g_bytes_new(NULL, 0);
    if (bytes == NULL)
        return false;
    g_autoptr(GArray) rules = is_file || !g_file_test(path, G_FILE_TEST_EXISTS) ? parse(bytes, NULL) : NULL;
    if (rules == NULL) {
        refuse(error, _("It is left as it is, since it cannot be read as rules."));
        return false;
    }
    for (guint i = 0; i < changes->len; i++) {
        g_autoptr(GBytes) old = bytes;
        bytes = tl_rules_edit(old, &g_array_index(changes, TlRuleChange, i), error);
        if (bytes == NULL)
            return false;
    }
    /* What holds rules is no trace. It is an input, which nothing but this may write to. */
    return (rules->len > 0 ? tl_sink_save_own : tl_sink_save)(path, g_bytes_get_data(bytes, NULL),
                                                              g_bytes_get_size(bytes), error);
}
