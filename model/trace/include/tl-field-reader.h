/* The fields of an event that is no message, as its description shows them: "NAME=VALUE, NAME=VALUE". A search reads
 * them for every event, so this is inline and formats nothing. */
#pragma once

#include "tl-snapshot.h"

#include <string.h>

#define TL_FIELD_SEPARATOR ", " /* between fields, once anything has been shown */
#define TL_FIELD_EQUALS "="     /* after a name, unless that is "" */

/* The value is `word` if there is one; else `bytes` for TL_FIELD_TEXT, and `number` for the other formats. */
typedef struct {
    const char *name;
    TlFieldFormat format;
    const char *word; /* valid UTF-8 that lasts as long as the snapshot, as `name` does */
    const char *bytes;
    size_t size;
    uint64_t number;
} TlShownField;

typedef struct {
    const TlSnapshot *snapshot;
    const TlEvent *event;
    const TlEventType *type;
    size_t field, argument, text_offset;
} TlFieldReader;

static inline TlFieldReader tl_field_reader_make(const TlSnapshot *snapshot, const TlEventType *type,
                                                 const TlEvent *event)
{
    return (TlFieldReader){ snapshot, event, type };
}

/* A field's name may say the kind already, which is then not repeated as in "mutex=mutex 0x200". */
static inline const char *tl_field_name_entity(const TlField *field, const TlEntity *entity)
{
    bool repeats_kind = entity->name != entity->recorded_name && entity->own_name == NULL && field->name[0] != '\0' &&
                        entity->name[0] == field->name[0] && g_str_has_prefix(entity->name, field->name) &&
                        g_str_has_suffix(entity->name, entity->recorded_name);
    return repeats_kind ? entity->recorded_name : entity->name;
}

static inline TlShownField tl_field_show_argument(const TlField *field, const TlSnapshot *snapshot, uint64_t argument)
{
    TlShownField shown = { field->name, field->format, .number = argument };
    if (field->format == TL_FIELD_BOOLEAN)
        shown.word = argument != 0 ? "true" : "false";
    else if (field->format == TL_FIELD_ENTITY)
        shown.word =
            argument != TL_NO_ENTITY ? tl_field_name_entity(field, tl_snapshot_get_entity(snapshot, argument)) : "none";
    return shown;
}

/* Returns false after the last. */
static inline bool tl_field_reader_next(TlFieldReader *self, TlShownField *shown)
{
    const TlEvent *event = self->event;
    while (self->field < self->type->n_fields) {
        const TlField *field = &self->type->fields[self->field++];
        if (field->constant != NULL) {
            *shown = (TlShownField){ field->name, field->format, field->constant };
            return true;
        }
        if (field->format != TL_FIELD_TEXT && self->argument < event->n_args) {
            *shown = tl_field_show_argument(field, self->snapshot, event->args[self->argument++]);
            return true;
        }
        if (field->format == TL_FIELD_TEXT && self->text_offset < event->text_size) {
            const char *bytes = event->text + self->text_offset;
            *shown = (TlShownField){ field->name, TL_FIELD_TEXT, .bytes = bytes,
                                     .size = strnlen(bytes, event->text_size - self->text_offset) };
            self->text_offset += shown->size + 1;
            return true;
        }
    }
    if (self->argument == event->n_args)
        return false;
    *shown = (TlShownField){ "", TL_FIELD_HEX, .number = event->args[self->argument++] };
    return true;
}
