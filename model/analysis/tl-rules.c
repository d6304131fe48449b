/* Reads a rules file. GKeyFile would not do: it tells no line numbers, and merges what is repeated. */
#include "tl-rules.h"

#include "tl-encoding.h"
#include "tl-text.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>

enum {
    PERIOD_TOLERANCE_PARTS = 10,
};

static const TlRule keys[] = {
    { "max-lost-events", TL_ENTITY_NONE, TL_RULE_LOST_EVENTS, .unit = TL_UNIT_COUNT },
    { "forbid", TL_ENTITY_NONE, TL_RULE_FORBID, .unit = TL_UNIT_COUNT },
    { "min-duration", TL_ENTITY_NONE, TL_RULE_DURATION },
    { "deadline", TL_ENTITY_TASK, TL_RULE_MAXIMUM, TL_METRIC_RESPONSE },
    { "max-execution", TL_ENTITY_TASK, TL_RULE_MAXIMUM, TL_METRIC_EXECUTION },
    { "max-start-delay", TL_ENTITY_TASK, TL_RULE_MAXIMUM, TL_METRIC_START_DELAY },
    { "period", TL_ENTITY_TASK, TL_RULE_PERIOD, TL_METRIC_PERIOD },
    { "max-jitter", TL_ENTITY_TASK, TL_RULE_JITTER, TL_METRIC_JITTER },
    { "max-load", TL_ENTITY_TASK, TL_RULE_LOAD, .unit = TL_UNIT_SHARE },
    { "min-jobs", TL_ENTITY_TASK, TL_RULE_JOBS, .unit = TL_UNIT_COUNT },
    { "min-free-stack", TL_ENTITY_TASK, TL_RULE_STACK, .unit = TL_UNIT_BYTES },
    { "max-execution", TL_ENTITY_INTERRUPT, TL_RULE_MAXIMUM, TL_METRIC_OWN_DURATION },
    { "max-duration", TL_ENTITY_INTERRUPT, TL_RULE_MAXIMUM, TL_METRIC_DURATION },
    { "max-wake-delay", TL_ENTITY_INTERRUPT, TL_RULE_MAXIMUM, TL_METRIC_WAKE_DELAY },
    { "max-load", TL_ENTITY_INTERRUPT, TL_RULE_LOAD, .unit = TL_UNIT_SHARE },
    { "max-load", TL_ENTITY_CPU, TL_RULE_LOAD, .unit = TL_UNIT_SHARE },
    { "max-level", TL_ENTITY_QUEUE, TL_RULE_LEVEL, .unit = TL_UNIT_COUNT },
    { "max-used", TL_ENTITY_HEAP, TL_RULE_LEVEL, .unit = TL_UNIT_BYTES },
    { "max-latency", TL_ENTITY_NONE, TL_RULE_LATENCY },
    { "max-duration", TL_ENTITY_REGION, TL_RULE_MAXIMUM, TL_METRIC_CALL_DURATION },
    { "max-duration", TL_ENTITY_REGION, TL_RULE_MAXIMUM, TL_METRIC_CALL_DURATION, .from = (char *)"" },
};

static const TlRule bare_interval = { "from", TL_ENTITY_REGION, TL_RULE_OCCURS, .limit = 1, .unit = TL_UNIT_COUNT };

typedef struct {
    GArray *rules;
    unsigned line, section_line;
    const char *section; /* its word; NULL before the first */
    const char *name;
    const char *path, *from, *to; /* that it has given, or NULL */
    guint section_start;          /* the index of its first rule */
    unsigned path_line, from_line, to_line;
} Parser;

const TlRule *tl_rules_get_keys(size_t *n_keys)
{
    *n_keys = G_N_ELEMENTS(keys);
    return keys;
}

const char *tl_unit_get_key(TlUnit unit)
{
    static const char *const words[] = { "ns", "count", "ppb", "bytes" };
    return words[unit];
}

const char *tl_rules_get_section(TlEntityKind subject_kind)
{
    static const char *const words[TL_N_ENTITY_KINDS] = {
        [TL_ENTITY_NONE] = "trace",  [TL_ENTITY_TASK] = "task", [TL_ENTITY_INTERRUPT] = "isr", [TL_ENTITY_CPU] = "cpu",
        [TL_ENTITY_QUEUE] = "queue", [TL_ENTITY_HEAP] = "heap", [TL_ENTITY_REGION] = "region",
    };
    return words[subject_kind];
}

const char *tl_rule_get_section(const TlRule *self)
{
    return self->test == TL_RULE_LATENCY ? "chain"
           : self->from != NULL          ? "interval"
                                         : tl_rules_get_section(self->subject_kind);
}

static bool is_in(const Parser *self, const char *section)
{
    return g_strcmp0(self->section, section) == 0;
}

char *tl_rules_dup_name(const TlEntity *entity)
{
    return g_strstrip(tl_text_dup_printable(entity->recorded_name));
}

G_GNUC_PRINTF(2, 3) static bool refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_PARSE, format, arguments));
    va_end(arguments);
    return false;
}

/* A comment begins a line, or follows a space. A semicolon also parts a list, so there it must begin the line. */
static char *strip_comment(char *text, const char *signs)
{
    char *c = text;
    while (*c != '\0' && (strchr(signs, *c) == NULL || (c != text && !g_ascii_isspace(c[-1]))))
        c++;
    *c = '\0';
    return g_strstrip(text);
}

static void add_rule(Parser *self, TlRule rule)
{
    rule.name = g_strdup(self->name);
    rule.from = NULL;
    rule.line = self->line;
    g_array_append_val(self->rules, rule);
}

static bool end_interval(Parser *self, GError **error)
{
    if (self->from == NULL || self->to == NULL) {
        self->line = self->section_line;
        return refuse(error, _("An interval needs both “from” and “to”."));
    }
    bool is_bare = self->section_start == self->rules->len;
    if (is_bare)
        add_rule(self, bare_interval);
    TlRule *rule = &g_array_index(self->rules, TlRule, self->section_start);
    rule->line = is_bare ? self->section_line : rule->line;
    rule->from = g_strdup(self->from);
    rule->to = g_strdup(self->to);
    return true;
}

/* A period is as exact as the section's jitter allows, and that jitter is measured from the period. */
static bool end_section(Parser *self, GError **error)
{
    if (is_in(self, "interval") && !end_interval(self, error))
        return false;
    if (self->section != NULL && !is_in(self, "trace") && self->section_start == self->rules->len) {
        self->line = self->section_line;
        return refuse(error, _("This section has no rule."));
    }
    TlRule *period = NULL;
    TlRule *jitter = NULL;
    for (; self->section_start < self->rules->len; self->section_start++) {
        TlRule *rule = &g_array_index(self->rules, TlRule, self->section_start);
        rule->section_lines.header = self->section_line;
        rule->section_lines.path = self->path_line;
        rule->section_lines.from = self->from_line;
        rule->section_lines.to = self->to_line;
        if (rule->test == TL_RULE_LATENCY)
            rule->path = g_strdup(self->path != NULL ? self->path : self->name);
        period = rule->test == TL_RULE_PERIOD ? rule : period;
        jitter = rule->test == TL_RULE_JITTER ? rule : jitter;
    }
    if (period != NULL)
        period->tolerance_ns = MAX(period->limit / PERIOD_TOLERANCE_PARTS, jitter != NULL ? jitter->limit : 0);
    if (period != NULL && jitter != NULL)
        jitter->period_ns = period->limit;
    return true;
}

static bool parse_section(Parser *self, char *line, GError **error)
{
    char *end = strrchr(line, ']');
    if (end != NULL && strip_comment(end + 1, "#;")[0] == '\0') {
        *end = '\0';
        char *word = g_strstrip(line + 1);
        size_t length = strcspn(word, " \t");
        const char *name = word + length + strspn(word + length, " \t");
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
            const char *section = tl_rule_get_section(&keys[i]);
            if (length != strlen(section) || g_ascii_strncasecmp(word, section, length) != 0 ||
                (name[0] == '\0') != g_str_equal(section, "trace"))
                continue;
            if (!end_section(self, error))
                return false;
            *self =
                (Parser){ self->rules, self->line, self->line, section, name, .section_start = self->section_start };
            return true;
        }
    }
    return refuse(error, _("A section is [trace], or one of these words and a name, as in [task NAME]: %s."),
                  "task, isr, region, interval, cpu, queue, heap, chain");
}

static bool parse_forbidden(Parser *self, TlRule rule, char *value, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(g_strdelimit(value, "_", '-'), ";, \t", -1);
    guint n_before = self->rules->len;
    for (char **word = words; *word != NULL; word++) {
        if (**word == '\0')
            continue;
        if (!tl_finding_kind_parse(*word, &rule.finding)) {
            g_autoptr(GString) known = g_string_new(NULL);
            for (TlFindingKind kind = 0; kind < TL_N_FINDING_KINDS; kind++)
                g_string_append_printf(known, "%s%s", kind > 0 ? ", " : "", tl_finding_kind_get_key(kind));
            return refuse(error, _("“%s” is no kind of finding. The kinds are: %s."), *word, known->str);
        }
        add_rule(self, rule);
    }
    return self->rules->len > n_before ||
           refuse(error, _("Nothing is forbidden. Name a kind of finding, such as deadlock."));
}

/* "1,5ms" has a decimal comma, but "1,500us" could be read in two ways. */
static bool take_decimal_comma(char *value, GError **error)
{
    char *comma = strchr(value, ',');
    if (comma != NULL && strspn(comma + 1, "0123456789") == 3 && !g_str_has_prefix(value, "0,"))
        return refuse(error,
                      _("The comma in “%s” could be a decimal sign or part the thousands. Write a point, or nothing."),
                      value);
    g_strdelimit(value, ",", '.');
    return true;
}

bool tl_rule_parse_limit(TlRule *rule, const char *text, GError **error)
{
    g_autofree char *value = g_strstrip(g_strdup(text));
    if (rule->test == TL_RULE_LEVEL)
        rule->unit = g_str_has_suffix(value, "%")           ? TL_UNIT_SHARE
                     : rule->subject_kind == TL_ENTITY_HEAP ? TL_UNIT_BYTES
                                                            : TL_UNIT_COUNT;
    if (rule->unit == TL_UNIT_COUNT)
        return g_ascii_string_to_signed(value, 10, 0, INT64_MAX, &rule->limit, NULL) ||
               refuse(error, _("“%s” is not a count. Write a whole number, such as 0."), value);
    if (!take_decimal_comma(value, error))
        return false;
    if (rule->unit == TL_UNIT_BYTES)
        return tl_size_parse(value, &rule->limit) ||
               refuse(error, _("“%s” is not a size such as 256B or 4KiB."), value);
    if (rule->unit == TL_UNIT_SHARE)
        return tl_share_parse(value, &rule->limit) ||
               refuse(error, _("“%s” is not a load. Write a percentage, such as 30%%."), value);
    return (tl_duration_parse(value, &rule->limit) && (rule->limit > 0 || rule->test != TL_RULE_PERIOD)) ||
           refuse(error, _("“%s” is not a length of time. Write it as 1.5s, 20ms, 300us or 7ns."), value);
}

static bool parse_version(const char *value, GError **error)
{
    return g_ascii_string_to_signed(value, 10, 1, TL_RULES_VERSION, NULL, NULL) ||
           refuse(error, _("These rules are of version “%s”, and this release reads only up to %d."), value,
                  TL_RULES_VERSION);
}

static bool parse_rule(Parser *self, TlRule rule, char *value, GError **error)
{
    if (rule.test == TL_RULE_FORBID)
        return parse_forbidden(self, rule, value, error);
    for (guint i = self->section_start; i < self->rules->len; i++)
        if (g_array_index(self->rules, TlRule, i).key == rule.key)
            return refuse(error, _("“%s” was already given in line %u."), rule.key,
                          g_array_index(self->rules, TlRule, i).line);
    if (!tl_rule_parse_limit(&rule, strip_comment(value, ";"), error))
        return false;
    add_rule(self, rule);
    return true;
}

/* Quotes keep the spaces at a text's ends, and a number sign from beginning a comment. */
static bool parse_text(const char **text, char *value, GError **error)
{
    size_t length = strlen(value);
    if (length >= 2 && value[0] == '"' && value[length - 1] == '"') {
        value[length - 1] = '\0';
        value++;
    }
    if (*text != NULL || value[0] == '\0')
        return refuse(error, _("An interval has one text for “from” and one for “to”, and neither is empty."));
    *text = value;
    return true;
}

static bool parse_key(Parser *self, char *line, GError **error)
{
    char *equals = strchr(line, '=');
    if (equals == NULL)
        return refuse(error, _("“%s” is neither a section nor “key = value”. A comment begins with #."), line);
    *equals = '\0';
    const char *key = g_strdelimit(g_strstrip(line), "_", '-');
    char *value = g_strstrip(equals + 1);
    if (self->section == NULL)
        return refuse(error, _("“%s” stands before any section, such as [trace] or [task NAME]."), key);
    if (is_in(self, "trace") && g_ascii_strcasecmp(key, "version") == 0)
        return parse_version(value, error);
    if (is_in(self, "chain") && g_ascii_strcasecmp(key, "path") == 0) {
        bool is_first = self->path == NULL;
        self->path = value;
        self->path_line = self->line;
        return is_first || refuse(error, _("A chain has one path. Begin another section."));
    }
    bool is_from = g_ascii_strcasecmp(key, "from") == 0;
    if (is_in(self, "interval") && (is_from || g_ascii_strcasecmp(key, "to") == 0)) {
        *(is_from ? &self->from_line : &self->to_line) = self->line;
        return parse_text(is_from ? &self->from : &self->to, value, error);
    }

    g_autoptr(GString) known = g_string_new(is_in(self, "chain")      ? "path"
                                            : is_in(self, "interval") ? "from, to"
                                                                      : NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (!is_in(self, tl_rule_get_section(&keys[i])))
            continue;
        if (g_ascii_strcasecmp(key, keys[i].key) == 0)
            return parse_rule(self, keys[i], value, error);
        g_string_append_printf(known, "%s%s", known->len > 0 ? ", " : "", keys[i].key);
    }
    return refuse(error, _("The key “%s” is unknown. This section takes: %s."), key, known->str);
}

static bool parse_line(Parser *self, char *line, GError **error)
{
    g_strstrip(line);
    if (line[0] == '[')
        return parse_section(self, line, error);
    char *value = line + strcspn(line, "=#");
    char *quote = value[0] == '=' && value[1 + strspn(value + 1, " \t")] == '"' ? strrchr(value, '"') : NULL;
    strip_comment(quote != NULL ? quote : line, "#");
    return line[0] == ';' || line[0] == '\0' || parse_key(self, line, error);
}

/* Returns: (transfer full): UTF-8, with spaces of any kind made plain, and a line feed at each line's end. */
static char *dup_text(const char *bytes, size_t size, GError **error)
{
    g_autoptr(TlEncoding) encoding = tl_encoding_new(bytes, size);
    TlSlice utf8 = tl_encoding_convert_stream(encoding, bytes, size);
    tl_encoding_convert_lines(encoding, &utf8);
    g_autofree char *text = g_strndup(utf8.size > 0 ? utf8.data : "", utf8.size);
    if (strlen(text) != utf8.size) {
        refuse(error, _("This is not a text file. Save it as UTF-8."));
        return NULL;
    }
    const char *last_line = strrchr(text, '\n');
    if (last_line != NULL && tl_encoding_is_misread(encoding, tl_slice(last_line))) {
        refuse(error,
               _("The end of the file cannot be read: a byte is missing before it, or it has another encoding."));
        return NULL;
    }
    GString *plain = g_string_sized_new(utf8.size);
    for (const char *c = text; *c != '\0'; c = g_utf8_next_char(c)) {
        gunichar letter = g_utf8_get_char(c);
        if (letter == '\r' && c[1] == '\n')
            continue;
        bool ends_line = letter == '\r' || letter == 0x85 || letter == 0x2028 || letter == 0x2029;
        bool is_space = letter == 0xfeff || letter == 0x1a || g_unichar_type(letter) == G_UNICODE_SPACE_SEPARATOR;
        g_string_append_unichar(plain, ends_line ? '\n' : is_space ? ' ' : letter);
    }
    return g_string_free(plain, FALSE);
}

static void clear_rule(void *rule)
{
    g_free(((TlRule *)rule)->name);
    g_free(((TlRule *)rule)->path);
    g_free(((TlRule *)rule)->from);
    g_free(((TlRule *)rule)->to);
}

static GArray *new_rules(void)
{
    GArray *rules = g_array_new(FALSE, FALSE, sizeof(TlRule));
    g_array_set_clear_func(rules, clear_rule);
    return rules;
}

GArray *tl_rules_new_interval(const char *name, const char *from, const char *to)
{
    TlRule rule = bare_interval;
    rule.name = g_strdup(name);
    rule.from = g_strdup(from);
    rule.to = g_strdup(to);
    return g_array_append_val(new_rules(), rule);
}

GArray *tl_rules_join(const GArray *first, const GArray *second)
{
    const GArray *parts[] = { first, second };
    GArray *rules = first != NULL || second != NULL ? new_rules() : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        for (guint j = 0; parts[i] != NULL && j < parts[i]->len; j++) {
            TlRule rule = g_array_index(parts[i], TlRule, j);
            char **texts[] = { &rule.name, &rule.path, &rule.from, &rule.to };
            for (size_t k = 0; k < G_N_ELEMENTS(texts); k++)
                *texts[k] = g_strdup(*texts[k]);
            g_array_append_val(rules, rule);
        }
    }
    return rules;
}

GArray *tl_rules_parse(const char *bytes, size_t size, GError **error)
{
    if (size > TL_RULES_MAX_SIZE) {
        refuse(error, _("A rules file may have 4 MiB, and this has more. Is it the trace?"));
        return NULL;
    }
    g_autofree char *text = dup_text(bytes, size, error);
    if (text == NULL)
        return NULL;
    g_autoptr(GArray) rules = new_rules();
    Parser self = { .rules = rules };
    bool is_good = true;
    for (char *rest = text; rest != NULL && is_good;) {
        self.line++;
        is_good = parse_line(&self, strsep(&rest, "\n"), error);
    }
    if (!is_good || !end_section(&self, error)) {
        g_prefix_error(error, _("Line %u: "), self.line);
        return NULL;
    }
    if (rules->len == 0) {
        g_set_error_literal(error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_NOT_FOUND, _("It holds no rule."));
        return NULL;
    }
    return g_steal_pointer(&rules);
}

GBytes *tl_rules_read_bytes(const char *path, GError **error)
{
    g_autofree char *bytes = g_malloc(TL_RULES_MAX_SIZE + 1);
    FILE *file = fopen(path, "rbe");
    size_t size = file != NULL ? fread(bytes, 1, TL_RULES_MAX_SIZE + 1, file) : 0;
    int failure = file == NULL || ferror(file) ? errno : 0;
    if (file != NULL)
        fclose(file);
    if (failure != 0)
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(failure), "%s.", g_strerror(failure));
    return failure == 0 ? g_bytes_new_take(g_steal_pointer(&bytes), size) : NULL;
}

GArray *tl_rules_load(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = tl_rules_read_bytes(path, error);
    GArray *rules =
        bytes != NULL ? tl_rules_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error) : NULL;
    if (rules == NULL) {
        g_autofree char *name = g_filename_display_name(path);
        g_prefix_error(error, _("Could not read the rules “%s”: "), name);
    }
    return rules;
}
