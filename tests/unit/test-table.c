/* The table model: what people and scripts get of the same cells, and in which order. */
#include "tl-test.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_people_and_scripts_get_their_own_columns),
        cmocka_unit_test(test_what_is_not_known_sorts_last),
        cmocka_unit_test(test_arranging_drops_the_blank_columns),
        cmocka_unit_test(test_a_lazy_table_has_any_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
