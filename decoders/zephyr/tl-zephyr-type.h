/* The types of event: how each is laid out, and what it means. */
#pragma once

#include "tl-entity.h"
#include "tl-event.h"

enum {
    TL_ZEPHYR_N_IDS = 1024,
    TL_ZEPHYR_NAME_SIZE = 20,
    TL_ZEPHYR_MOST_FIELDS = 10,
    TL_ZEPHYR_MOST_PAYLOAD = 72, /* that is kept of an event; any further fields are not shown */
};

typedef enum {
    TL_ROLE_NONE,

    TL_ROLE_SWITCH_OUT,
    TL_ROLE_SWITCH_IN,
    TL_ROLE_CREATE,
    TL_ROLE_END,
    TL_ROLE_READY,
    TL_ROLE_PEND,
    TL_ROLE_SUSPEND,
    TL_ROLE_PRIORITY,
    TL_ROLE_SLEEP,
    TL_ROLE_SLEEP_END,
    TL_ROLE_YIELD,
    TL_ROLE_ISR_ENTER,
    TL_ROLE_ISR_EXIT,
    TL_ROLE_IDLE,

    TL_ROLE_FIRST_OF_OBJECTS,
    TL_ROLE_INIT = TL_ROLE_FIRST_OF_OBJECTS,
    TL_ROLE_WAIT,     /* says what a pend that follows is for */
    TL_ROLE_GET_WAIT, /* the same, for an item */
    TL_ROLE_PUT_WAIT, /* the same, for room */
    TL_ROLE_WAIT_END,
    TL_ROLE_TIMER_END,
    TL_ROLE_TAKE,
    TL_ROLE_GIVE,
    TL_ROLE_PUT_BEGIN,
    TL_ROLE_PUT_END,
    TL_ROLE_PUT,
    TL_ROLE_PUT_LIST,
    TL_ROLE_GET,
    TL_ROLE_GET_POINTER,
    TL_ROLE_PURGE,
    TL_ROLE_ALLOCATE,
    TL_ROLE_REALLOCATE,
    TL_ROLE_FREE,
    TL_ROLE_MESSAGE,
} TlZephyrRole;

typedef struct {
    const char *name; /* interned */
    TlFieldFormat format;
    uint32_t bit_offset, n_bits;
} TlZephyrField;

/* A few events have a shorter form in some builds. */
typedef enum {
    TL_ZEPHYR_ONE_SIZE,
    TL_ZEPHYR_MAY_LACK_RESULT,
    TL_ZEPHYR_MAY_LACK_FLAGS,
    TL_ZEPHYR_MAY_LACK_IPV6, /* its address then has the size of a name */
} TlZephyrSizing;

typedef struct {
    const char *name; /* interned */
    unsigned id;
    TlZephyrRole role;
    TlEntityKind subject; /* what the first field is the address of, if of anything */
    const char *noun;     /* for a subject that is a TL_ENTITY_OBJECT */
    TlZephyrSizing sizing;
    uint32_t size;
    int name_offset, priority_offset, text_offset; /* in bytes, or -1 */
    unsigned n_fields;
    TlZephyrField fields[TL_ZEPHYR_MOST_FIELDS];
} TlZephyrType;

typedef struct {
    const TlZephyrType *types[TL_ZEPHYR_N_IDS]; /* by id; NULL for one that is not known */
} TlZephyrCatalog;

/* What Zephyr's releases send. */
const TlZephyrCatalog *tl_zephyr_catalog_get_default(void);

/* Appends a field. Unsigned numbers that are addresses by their name are shown in hexadecimal. */
void tl_zephyr_type_add_field(TlZephyrType *self, const char *name, TlFieldFormat format, uint32_t n_bits);

/* Gives a type that `metadata` declares the meaning of Zephyr's event of that name, if it has the fields for it. */
void tl_zephyr_type_adopt_role(TlZephyrType *self);

/* NULL if there is none. */
const TlZephyrField *tl_zephyr_type_find_field(const TlZephyrType *self, const char *name);

/* A number. For a @self of NULL it is 0. */
uint64_t tl_zephyr_field_read(const TlZephyrField *self, const uint8_t *payload);

static inline uint32_t tl_zephyr_read_word(const uint8_t *data)
{
    uint32_t word;
    memcpy(&word, data, sizeof word);
    return GUINT32_FROM_LE(word);
}
