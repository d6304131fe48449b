/* The table model: what people and scripts get of the same cells, and in which order. */
#include "tl-test.h"

#include "tl-builder.h"
#include "tl-naming.h"
#include "tl-table.h"

typedef struct {
    const char *name;
    int64_t part, whole;
} Item;

static void fill(TlTable *table, const void *data)
{
    const Item *item = data;
    tl_table_add_text(table, "name", "Name", item->name);
    tl_table_add(table, "index", NULL, TL_CELL_NUMBER, (int64_t)table->item_index);
    tl_table_add_total(table, "ns", "Time", TL_CELL_DURATION, item->part);
    tl_table_add_share(table, "share_ppb", "Share", item->part, item->whole)->position = TL_POSITION_EARLY;
    table->rank = item->whole;
}

static TlTable *new_table(void)
{
    static const Item items[] = { { "w-10", 3000, 12000 }, { "=w\n", 0, 0 }, { "w-2", 1000, 2000 } };
    return tl_table_new(NULL, fill, NULL,
                        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Item)), items, G_N_ELEMENTS(items)));
}

static void assert_shows(TlTable *table, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const TlCell *cells;
    for (uint64_t row = 0; (cells = tl_table_get_row(table, row)) != NULL; row++) {
        for (size_t i = 0; i < table->n_shown; i++) {
            tl_table_append_label(table, &cells[table->shown[i].index], text);
            g_string_append_c(text, i + 1 < table->n_shown ? '|' : ';');
        }
    }
    assert_string_equal(text->str, expected);
}

static void test_people_and_scripts_get_their_own_columns(void **state G_GNUC_UNUSED)
{
    g_autoptr(TlTable) table = new_table();
    assert_shows(table, "w-10|25.0%|3 µs;=w␊||;w-2|50.0%|1 µs;");

    g_autoptr(GString) csv = g_string_new(NULL);
    tl_table_append_csv(table, NULL, csv);
    for (uint64_t row = 0; row < 2; row++)
        tl_table_append_csv(table, tl_table_get_row(table, row), csv);
    assert_string_equal(csv->str, "name,index,ns,share_ppb\nw-10,0,3000,250000000\n'=w␊,1,0,\n");
}

static void test_what_is_not_known_sorts_last(void **state G_GNUC_UNUSED)
{
    g_autoptr(TlTable) table = new_table();
    tl_table_sort(table, 3, true);
    assert_shows(table, "w-2|50.0%|1 µs;w-10|25.0%|3 µs;=w␊||;");
    tl_table_sort(table, 3, false);
    assert_shows(table, "w-10|25.0%|3 µs;w-2|50.0%|1 µs;=w␊||;");
    tl_table_sort(table, 0, false);
    assert_shows(table, "=w␊||;w-2|50.0%|1 µs;w-10|25.0%|3 µs;");
    tl_table_sort_by_rank(table);
    assert_shows(table, "w-10|25.0%|3 µs;w-2|50.0%|1 µs;=w␊||;");
}

static void test_arranging_drops_the_blank_columns(void **state G_GNUC_UNUSED)
{
    GArray *items = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Item)), 2000);
    g_array_index(items, Item, 1999).part = 1500;
    g_autoptr(TlTable) table = tl_table_new(NULL, fill, NULL, items);
    tl_table_arrange(table);
    assert_int_equal(table->n_shown, 2);
    assert_string_equal(table->columns[table->shown[1].index].title, "Time");
    assert_int_equal(table->shown[1].width_chars, g_utf8_strlen("1.5 µs", -1));
}

static bool read_item(TlTable *table G_GNUC_UNUSED, uint64_t row, void *item)
{
    *(Item *)item = (Item){ "", (int64_t)row };
    return true;
}

static void test_a_lazy_table_has_any_length(void **state G_GNUC_UNUSED)
{
    g_autoptr(TlTable) table = tl_table_new_lazy(NULL, fill, NULL, read_item, sizeof(Item));
    table->length = UINT64_C(1) << 40;
    tl_table_sort_by_rank(table);
    assert_int_equal(tl_table_get_row(table, table->length - 1)[2].number, table->length - 1);
    assert_null(tl_table_get_row(table, table->length));
}

static void fill_entity(TlTable *table, const void *id)
{
    tl_table_add_entity(table, "name", "Name", *(const TlEntityId *)id);
}

static void assert_names(TlSnapshot *snapshot, const char *shown, const char *csv)
{
    g_autoptr(TlQuery) query = tl_query_new(snapshot, snapshot->range);
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        g_array_append_val(ids, id);
    g_autoptr(TlTable) table = tl_table_new(query, fill_entity, NULL, ids);
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint64_t row = 0; row < table->length; row++)
        tl_table_append_csv(table, tl_table_get_row(table, row), text);
    assert_string_equal(text->str, csv);
    tl_table_arrange(table);
    assert_shows(table, shown);
}

TL_TEST(test_people_get_titles_and_scripts_recorded_names_with_labels)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    tl_builder_add_flags(builder, tl_builder_add_entity(builder, TL_ENTITY_TASK, "Tz"), TL_ENTITY_IS_OVERHEAD);
    tl_builder_set_id(builder, tl_builder_add_entity(builder, TL_ENTITY_TASK, "w"), "7");
    tl_builder_set_id(builder, tl_builder_add_entity(builder, TL_ENTITY_TASK, "v"), "8");
    tl_builder_set_label(builder, tl_builder_get_region(builder, "syscall 202"), "futex");
    TlEntityId object = tl_builder_add_entity(builder, TL_ENTITY_OBJECT, "0x20");
    g_autoptr(TlSnapshot) early = tl_builder_snapshot(builder);
    tl_builder_refine_kind(builder, object, TL_ENTITY_SEMAPHORE);
    g_autoptr(TlSnapshot) late = tl_builder_snapshot(builder);
    g_autoptr(TlSnapshot) renamed = tl_snapshot_dup_renamed(late, (const char *[6]){ [3] = "w" }, 1);

    const char *csv = "Tz,Tz\nw,w\nv,v\nsyscall 202,futex\n0x20,semaphore 0x20\n";
    assert_string_equal(early->entities[object].name, "0x20");
    assert_names(late, "w;v;futex;semaphore 0x20;Tz (recorder);", csv);
    assert_names(renamed, "w (7);w (8);futex;semaphore 0x20;Tz (recorder);", csv);
    assert_int_equal(tl_snapshot_find_agreement(renamed, late), TL_TIME_MIN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_people_and_scripts_get_their_own_columns),
        cmocka_unit_test(test_what_is_not_known_sorts_last),
        cmocka_unit_test(test_arranging_drops_the_blank_columns),
        cmocka_unit_test(test_a_lazy_table_has_any_length),
        cmocka_unit_test(test_people_get_titles_and_scripts_recorded_names_with_labels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
