/* Changes single rules of a file that a person may have written, and leaves every other byte of it as it is. */
#pragma once

#include "tl-rules.h"

/* A rule of TL_RULE_OCCURS stands for its interval as a whole. */
typedef struct {
    TlRule rule;       /* as it is to be. Its texts are interned, so a change may be copied and needs no freeing */
    bool is_set;       /* or else it is to be removed */
    bool was_set;      /* when the user looked */
    int64_t old_limit; /* and to what */
} TlRuleChange;

/* A change that leaves @rule as it is: in the file, or not. */
TlRuleChange tl_rule_change_make(const TlRule *rule, bool is_set);

/* Whether two rules have the same subject; and whether they also limit the same thing. */
bool tl_rule_shares_section(const TlRule *self, const TlRule *other);
bool tl_rule_shares_key(const TlRule *self, const TlRule *other);

/* The limit as it is written in a file: in ASCII, with every digit. */
TlTimeText tl_rule_spell_limit(const TlRule *self);

/* Returns: (transfer full): @bytes with @change made. It fails if they are no rules, if the rule has been given another
 * limit since the user looked (G_FILE_ERROR_AGAIN), or if the result would not read back as just that change. */
GBytes *tl_rules_edit(GBytes *bytes, const TlRuleChange *change, GError **error);

/* Makes all @changes, of TlRuleChange, or none, in the file as it is now. It need not exist. Blocks. */
bool tl_rules_edit_file(const char *path, const GArray *changes, GError **error);
