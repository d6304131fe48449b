/* A typed table with links to moments: the one form in which the window and the command line get their numbers.
 *
 * A table keeps only a small item for each row, or nothing at all, and a function that turns an item into cells when
 * its row is read. A column has a key for scripts and a title for people, and is left out for whoever's is NULL. */
#pragma once

#include "tl-query.h"

/* Where a cell leads. */
typedef struct {
    enum {
        TL_TARGET_NONE,
        TL_TARGET_ENTITY,  /* as a whole */
        TL_TARGET_MOMENT,  /* what the entity does at the start of the range */
        TL_TARGET_RANGE,   /* of no entity */
        TL_TARGET_STRETCH, /* a range to look at, and the entity that it is about */
        TL_TARGET_EVENT,   /* index: its row; entity: its task */
        TL_TARGET_SAMPLE,  /* index: its TlMetric; entity: its lane */
        TL_TARGET_FINDING, /* index: in the analysis */
        TL_TARGET_VERDICT, /* the same */
    } kind;
    TlEntityId entity;
    TlRange range;
    uint64_t index;
} TlTarget;

/* It leads nowhere if @entity is none. */
TlTarget tl_target_for_moment(TlEntityId entity, int64_t time_ns);
TlTarget tl_target_for_stretch(TlEntityId entity, TlRange range);
TlTarget tl_target_for_event(const TlEvent *event, uint64_t row);
TlTarget tl_target_for_sample(const TlSample *sample);

typedef enum {
    TL_CELL_TEXT,
    TL_CELL_NUMBER,
    TL_CELL_DURATION,
    TL_CELL_TIME,  /* an offset from the trace's start */
    TL_CELL_SHARE, /* `number` of `whole`, which scripts get in parts per billion */
    TL_CELL_FLAG,
    TL_CELL_NAMES, /* a list in JSON. People read it as one text, and CSV has it only if they do */
    TL_CELL_TABLE, /* only JSON has it */
} TlCellKind;

/* Scripts get the columns in the order in which they were added, which never changes. People get the first of them
 * first, and the rest in this order. */
typedef enum {
    TL_POSITION_EARLY = -1,
    TL_POSITION_USUAL,
    TL_POSITION_LATE,
    TL_POSITION_IF_ROOM, /* a table on a screen may leave it out */
} TlPosition;

typedef struct TlTable TlTable;

typedef struct {
    /* These are the same in every row. */
    const char *key, *title;
    TlCellKind kind;
    TlPosition position;

    bool is_known;    /* if not, it is null for scripts and blank for people */
    bool is_optional; /* JSON leaves the key out in place of null */
    bool is_bound;    /* the number is at least that */
    bool is_alarming;
    int64_t number, whole;
    const char *text;           /* for a number: the digits of one that is not whole */
    const char *label;          /* what people read in place of the value, known or not */
    const char **names;         /* ends with NULL */
    TlEntityId entity;          /* whose recorded name `text` is; people read its title */
    const TlEntityId *entities; /* the same for `names` */
    TlTable *table;
    TlTarget target; /* a row leads where the first cell that people see does */
} TlCell;

static inline bool tl_cell_is_text(const TlCell *self)
{
    return self->kind == TL_CELL_TEXT || self->kind == TL_CELL_NAMES;
}

enum {
    TL_TABLE_MOST_SHOWN = 24, /* columns with a title */
};

/* A column that people see. */
typedef struct {
    size_t index;    /* among a row's cells */
    int width_chars; /* 0 until it is measured */
} TlShownColumn;

/* Adds the same columns in the same order for every item. It is first called with a zeroed one, to learn them. */
typedef void (*TlFillFunc)(TlTable *table, const void *item);

/* Makes the item of a row. Returns false if there is no such row. */
typedef bool (*TlReadFunc)(TlTable *table, uint64_t row, void *item);

/* The length of a table that can only be read once, from its first row on. */
#define TL_TABLE_UNCOUNTED UINT64_MAX

struct TlTable {
    TlQuery *query; /* NULL if it is about no trace */
    uint64_t length;
    TlCell *columns;
    size_t n_columns;
    TlShownColumn shown[TL_TABLE_MOST_SHOWN];
    size_t n_shown;

    const char *empty_text; /* translated: what to say in place of no rows; or NULL */
    char *remark;           /* owned and translated: what to say beside the rows; or NULL */

    /* For the functions that make the rows. */
    const void *context;
    size_t item_index; /* of the item that is being filled in */
    int64_t rank;      /* they may set it: the greater, the more a row deserves to be seen first */

    /* These are private. */
    TlFillFunc fill;
    TlReadFunc read;
    GArray *items, *cells;
    void *item;
    guint *order;
    size_t subject_column; /* that of the entity that a row is about, plus 1; or 0 */
    GPtrArray *row_memory, *row_tables;
    void *kept;
    GDestroyNotify free_kept;
};

/* Takes over @items. @context may be NULL. */
TlTable *tl_table_new(TlQuery *query, TlFillFunc fill, const void *context, GArray *items);

/* A table that keeps no items, and so can be of any length. It is uncounted until its `length` is set. */
TlTable *tl_table_new_lazy(TlQuery *query, TlFillFunc fill, const void *context, TlReadFunc read, size_t item_size);

/* One with no rows or columns, that only says why. */
TlTable *tl_table_new_empty(const char *text);

/* Frees @data with the table. Only one thing can be kept. Returns the table. */
TlTable *tl_table_keep(TlTable *self, void *data, GDestroyNotify free_data);

void tl_table_free(TlTable *self);

/* Reading */

/* Returns NULL past the end. The cells are valid until the next call. */
const TlCell *tl_table_get_row(TlTable *self, uint64_t row);

static inline bool tl_table_can_sort(const TlTable *self)
{
    return self->items != NULL;
}

/* These read every row, and do nothing for a table that cannot be sorted. Equal rows keep their order. */
void tl_table_sort(TlTable *self, size_t column, bool is_falling);
void tl_table_sort_by_rank(TlTable *self); /* which ends with the next */
void tl_table_put_overhead_last(TlTable *self);

/* For a page or a screen: sorts by rank, measures the columns, and stops showing those that are blank throughout. A
 * table whose columns have widths already is left as it is. */
void tl_table_arrange(TlTable *self);

/* Appends what people read, as one printable line. */
void tl_table_append_label(const TlTable *self, const TlCell *cell, GString *out);

/* Appends what scripts get for a number or a flag that is known. */
void tl_cell_append_literal(const TlCell *self, GString *out);

/* Appends a line of CSV: @cells, or with NULL the keys. */
void tl_table_append_csv(const TlTable *self, const TlCell *cells, GString *out);

/* Filling. Each of these returns its cell, which is valid until the next is added. */

TlCell *tl_table_add(TlTable *self, const char *key, const char *title, TlCellKind kind, int64_t number);
TlCell *tl_table_add_if(TlTable *self, const char *key, const char *title, TlCellKind kind, bool is_known,
                        int64_t number);

/* People see nothing for 0, so that what did happen stands out. */
TlCell *tl_table_add_total(TlTable *self, const char *key, const char *title, TlCellKind kind, int64_t number);

/* A number that people read as @label. */
TlCell *tl_table_add_figure(TlTable *self, const char *key, const char *title, bool is_known, int64_t number,
                            TlTimeText label);

/* It is not known if @whole is 0. */
TlCell *tl_table_add_share(TlTable *self, const char *key, const char *title, int64_t part, int64_t whole);

/* Adds the time on the trace's clock for scripts, and then its offset. TL_TIME_MIN stands for none. */
TlCell *tl_table_add_time(TlTable *self, const char *key, const char *offset_key, const char *title, int64_t time_ns);

/* @text is borrowed, and may be NULL. */
TlCell *tl_table_add_text(TlTable *self, const char *key, const char *title, const char *text);

/* An entity's name, which leads to it. Under the key "name" it is what the row is about: scripts then get a last column
 * "label", and people get the row last if it is the recorder's. The zeroed item must add it too, with none. */
TlCell *tl_table_add_entity(TlTable *self, const char *key, const char *title, TlEntityId id);
TlCell *tl_table_add_entities(TlTable *self, const char *key, const char *title, const TlEntityId *ids, size_t n_ids);

/* Takes over @table, which may be NULL. */
TlCell *tl_table_add_table(TlTable *self, const char *key, TlTable *table);

/* Takes over @text, which then lasts as long as the row. */
const char *tl_table_hold(TlTable *self, char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlTable, tl_table_free)
