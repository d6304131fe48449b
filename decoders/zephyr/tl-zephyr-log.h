/* How an event is shown in the log. Its subject is an entity there, so a thread's name is not stored again. */
#pragma once

#include "tl-builder.h"
#include "tl-zephyr-type.h"

uint32_t tl_zephyr_log_add_type(TlBuilder *builder, const TlZephyrType *type);

/* Sets the arguments and the text of @event, whose object is the subject. @args has room for TL_ZEPHYR_MOST_FIELDS. */
void tl_zephyr_log_fill(TlEvent *event, uint64_t *args, const TlZephyrType *type, const uint8_t *payload, size_t size);

/* Sets the system and the properties. */
void tl_zephyr_log_describe(TlBuilder *builder, const char *producer, unsigned stamp_size);
