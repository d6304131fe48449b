/* The limits that can be set on one subject: for each, the worst that a trace shows, and what the rules say now. */
#pragma once

#include "tl-analysis.h"
#include "tl-chains.h"
#include "tl-rules-edit.h"

typedef struct {
    TlRuleChange present; /* it changes nothing yet */
    bool has_value, is_bound;
    int64_t value;     /* the worst; for a period, the usual one */
    TlUnit unit;       /* of that value */
    const char *doubt; /* translated: why no limit on it could pass; or NULL */
    const char *wider; /* the name, with a star, of another section that limits it too; or NULL */
} TlLimit;

/* A subject is a rule, of which only the section counts. These two make one, and fail if no section can name it. */
bool tl_limits_name_entity(const TlAnalysis *analysis, TlEntityId id, TlRule *subject, GError **error);
bool tl_limits_name_chain(const TlAnalysis *analysis, const TlChain *chain, TlRule *subject, GError **error);
bool tl_limits_name_region(const TlRegionTiming *region, TlRule *subject, GError **error);

/* How many tasks or other entities the section holds for. Regions of one name are one. */
unsigned tl_limits_count_namesakes(const TlAnalysis *analysis, const TlRule *subject);

/* Returns: (transfer full): TlLimit of @subject, and then of the chains of which @stage, which may be none, is a part.
 * Blocks. */
GArray *tl_limits_list(const TlAnalysis *analysis, const TlRule *subject, TlEntityId stage, TlProgress *progress);

/* Translated: what it limits. For a chain that is its name. */
const char *tl_limit_get_label(const TlLimit *self);

/* Whether the value lies beyond the limit of @rule. */
bool tl_limit_breaks(const TlLimit *self, const TlRule *rule);
