#include "tl-zephyr-log.h"

#include "tl-kernel-api.h"

#include <glib/gi18n.h>

static inline bool is_shown(const TlZephyrType *type, const TlZephyrField *field)
{
    return field->format != TL_FIELD_TEXT || type->subject != TL_ENTITY_TASK;
}

uint32_t tl_zephyr_log_add_type(TlBuilder *builder, const TlZephyrType *type)
{
    TlField fields[TL_ZEPHYR_MOST_FIELDS];
    size_t n_fields = 0;
    for (unsigned i = 0; i < type->n_fields; i++) {
        const TlZephyrField *field = &type->fields[i];
        if (i == 0 && type->subject != TL_ENTITY_NONE)
            fields[n_fields++] = (TlField){ type->subject == TL_ENTITY_TASK ? "thread" : "object", TL_FIELD_ENTITY };
        else if (is_shown(type, field))
            fields[n_fields++] = (TlField){ field->name, field->format };
    }
    bool has_result = n_fields > 0 && strcmp(fields[n_fields - 1].name, "ret") == 0;
    return tl_builder_add_call_type(builder, type->name, fields, type->role == TL_ROLE_MESSAGE ? 0 : n_fields,
                                    tl_zephyr_api_find_event(type->name, has_result));
}

void tl_zephyr_log_fill(TlEvent *event, uint64_t *args, const TlZephyrType *type, const uint8_t *payload, size_t size)
{
    unsigned first = type->subject != TL_ENTITY_NONE;
    unsigned n_args = first;
    args[0] = event->object;
    for (const TlZephyrField *field = type->fields + first; field < type->fields + type->n_fields; field++) {
        const uint8_t *data = payload + field->bit_offset / 8;
        if (field->bit_offset / 8 >= size || !is_shown(type, field))
            continue;
        if (field->format == TL_FIELD_TEXT && event->text_size == 0) {
            event->text = (const char *)data;
            event->text_size = strnlen(event->text, field->n_bits / 8);
        } else if (field->n_bits == 32 && field->format != TL_FIELD_TEXT) {
            uint32_t word = tl_zephyr_read_word(data);
            args[n_args++] = field->format == TL_FIELD_SIGNED ? (uint64_t)(int32_t)word : word;
        } else if (field->format != TL_FIELD_TEXT) {
            args[n_args++] = tl_zephyr_field_read(field, payload);
        }
    }
    event->args = args;
    event->n_args = n_args;
}

void tl_zephyr_log_describe(TlBuilder *builder, const char *producer, unsigned stamp_size)
{
    tl_builder_set_system(builder, "Zephyr");
    tl_builder_set_property(builder, "producer", _("Producer"), producer);
    tl_builder_set_property(builder, "clock", _("Clock"),
                            stamp_size == 4 ? _("Nanoseconds since the boot, in 32 bits, which repeat every 4.3 s.")
                                            : _("Nanoseconds since the boot."));
}
