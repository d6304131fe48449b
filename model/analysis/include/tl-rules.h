/* Timing requirements, as people write them in a text file; docs/checks.md describes it. */
#pragma once

#include "tl-findings.h"

enum {
    TL_RULES_VERSION = 1,
    TL_RULES_MAX_SIZE = 4 << 20,
};

typedef enum {
    TL_RULE_LOST_EVENTS, /* limit: a count */
    TL_RULE_FORBID,
    TL_RULE_DURATION, /* limit: the least nanoseconds of the trace */
    TL_RULE_JOBS,     /* limit: the least count of whole jobs */
    TL_RULE_MAXIMUM,  /* limit: nanoseconds of `metric` */
    TL_RULE_PERIOD,   /* limit: the period; `tolerance_ns` either way */
    TL_RULE_JITTER,   /* limit: nanoseconds from `period_ns`, or from the median if that is 0 */
    TL_RULE_LOAD,     /* limit: a share of one CPU, of TL_WHOLE_SHARE */
    TL_RULE_LATENCY,  /* limit: nanoseconds of an item along `path` */
    TL_RULE_LEVEL,    /* limit: the most items of a queue or bytes of a heap, or a share of its capacity */
    TL_RULE_STACK,    /* limit: the least free bytes */
    TL_RULE_OCCURS,   /* of an interval that has no other rule. limit: 1, the least count of whole ones */
} TlRuleTest;

/* Of a limit, and of the value that is held against it. */
typedef enum {
    TL_UNIT_NS,
    TL_UNIT_COUNT,
    TL_UNIT_SHARE, /* of TL_WHOLE_SHARE */
    TL_UNIT_BYTES,
} TlUnit;

/* The word that scripts see, such as "ppb". */
const char *tl_unit_get_key(TlUnit unit);

typedef struct {
    const char *key;
    TlEntityKind subject_kind; /* NONE for the trace and for a chain */
    TlRuleTest test;
    TlMetric metric;
    TlFindingKind finding;
    char *name;
    int64_t limit, period_ns, tolerance_ns;
    unsigned line;
    TlUnit unit;
    char *path;      /* of a chain */
    char *from, *to; /* the texts of an interval, whose subject is a region; else NULL */
    struct {
        unsigned header, path, from, to; /* 0 if there is none */
    } section_lines;
} TlRule;

/* Every key that a section may have, as a rule without a name or a limit. */
const TlRule *tl_rules_get_keys(size_t *n_keys);

/* Reads the limit as it stands after the equals sign. */
bool tl_rule_parse_limit(TlRule *rule, const char *text, GError **error);

/* Returns: (transfer full): at least one TlRule; or NULL with an error of G_KEY_FILE_ERROR that names the line. Its
 * code is G_KEY_FILE_ERROR_NOT_FOUND if nothing is wrong but that there is no rule. */
GArray *tl_rules_parse(const char *bytes, size_t size, GError **error);

/* The same for a file. An error of G_FILE_ERROR means that it could not be read. */
GArray *tl_rules_load(const char *path, GError **error);

/* Returns: (transfer full): the bytes of a file; of one that is too large, only enough to tell that. */
GBytes *tl_rules_read_bytes(const char *path, GError **error);

/* Returns: (transfer full): the rule of an interval that has no limit. */
GArray *tl_rules_new_interval(const char *name, const char *from, const char *to);

/* Returns: (transfer full): copies of the rules of both, which may be NULL; or NULL if both are. */
GArray *tl_rules_join(const GArray *first, const GArray *second);

/* The word for a section of that kind, such as "task"; and for that of a rule, which may be "chain" or "interval". */
const char *tl_rules_get_section(TlEntityKind subject_kind);
const char *tl_rule_get_section(const TlRule *self);

/* Returns: (transfer full): an entity's name as a rules file spells it. */
char *tl_rules_dup_name(const TlEntity *entity);

/* Whether @name is @pattern, in which a star stands for any text. */
bool tl_rules_match_name(const char *pattern, const char *name);
