/* What the name of a section stands for. */
#include "tl-check.h"

#include "tl-naming.h"
#include "tl-text.h"

#include <string.h>

/* A star leaves out the idle tasks and the recorder's own. */
bool tl_rule_concerns(const TlRule *rule, const TlEntity *entity)
{
    if (entity->kind != rule->subject_kind)
        return false;
    guint64 number;
    if (entity->kind == TL_ENTITY_CPU && g_ascii_string_to_unsigned(rule->name, 10, 0, UINT32_MAX, &number, NULL))
        return number == entity->number;
    if (entity->kind == TL_ENTITY_REGION && g_str_equal(rule->name, entity->id)) /* such as a mangled name */
        return true;
    if (entity->flags & (TL_ENTITY_IS_IDLE | TL_ENTITY_IS_RECORDER) && strchr(rule->name, '*') != NULL)
        return false;
    const char *names[TL_ENTITY_MOST_NAMES];
    size_t n_names = tl_entity_list_names(entity, names);
    for (size_t i = 0; i < n_names; i++) {
        g_autofree char *name = g_strstrip(tl_text_dup_printable(names[i]));
        if (tl_rules_match_name(rule->name, name))
            return true;
    }
    return false;
}

bool tl_rule_concerns_region(const TlRule *rule, const TlRegionTiming *region, const TlSnapshot *snapshot)
{
    if (rule->subject_kind != TL_ENTITY_REGION || rule->from != NULL)
        return rule == region->interval;
    return region->interval != NULL ? tl_rules_match_name(rule->name, region->name)
                                    : tl_rule_concerns(rule, &snapshot->entities[region->entity]);
}

/* Only the star is special, since names may hold any other sign. */
bool tl_rules_match_name(const char *pattern, const char *name)
{
    if (strchr(pattern, '*') == NULL)
        return g_str_equal(pattern, name);
    g_auto(GStrv) parts = g_strsplit(pattern, "*", -1);
    if (!g_str_has_prefix(name, parts[0]))
        return false;
    name += strlen(parts[0]);
    char **part = parts + 1;
    for (; part[1] != NULL && name != NULL; part++)
        name = (name = strstr(name, *part)) != NULL ? name + strlen(*part) : NULL;
    return name != NULL && g_str_has_suffix(name, *part);
}
