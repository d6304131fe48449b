/* From bytes to events: encodings, fields, meta lines, times, and recognition. */
#include "tl-btf-test.h"

#include "tl-btf.h"

#define START "1,Core_0,0,T,A,0,start"
#define THREE_EVENTS START "\n2,Core_0,0,T,A,0,preempt\n3,Core_0,0,T,A,0,resume\n"

static void assert_reads_as_reference(const char *data, size_t size)
{
    g_autoptr(TlSnapshot) trace = tl_test_decode_whole(data, size);
    assert_task(trace, "Größe€", "1000 running, 2000 suspended");
    assert_int_equal(trace->events.length, 2);
    assert_int_equal(trace->n_warnings, 0);
    tl_test_assert_pieces_agree(data, size, NULL);
}

TL_TEST(test_ways_of_saving)
{
    static const char *const texts[] = {
        "#timeScale us\r\n1,Core_0,0,T,Größe€,0,start\r\n2,Core_0,0,T,Größe€,0,terminate\r\n",
        "#timeScale us\r1,Core_0,0,T,Größe€,0,start\r\r2,Core_0,0,T,Größe€,0,terminate",
        "\ufeff#TIMESCALE \u00b5S\n# timeScale ms\n1,Core_0,0,t,Größe€,0,START\n2,Core_0,0,thr,Größe€,0,Terminate\n",
        "#timeScale \u03bcs;;;\n1;Core_0;0;T;Größe€;0;start;;\n2;Core_0;0;T;Größe€;0;terminate;;\n",
        "#timeScale\tus\n1\tCore_0\t\tT\tGröße€\t\tstart\n2\tCore_0\t\tT\tGröße€\t\tterminate\t\n",
        " #timeScale us \n  1 , Core_0 , 0 , T , Größe€ , 0 , start\n \n2,\tCore_0,0,T,Größe€ ,0,terminate \n",
        "\"#timeScale us\",,\n\"1\",Core_0,0,\"T\", \"Größe€\" ,0,\"start\"\n2,Core_0,0,T,Größe€,0,terminate\n",
        "#timeScale \xb5s\n1,Core_0,0,T,Gr\366\337e\200,0,start\n2,Core_0,0,T,Größe€,0,terminate\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_reads_as_reference(texts[i], strlen(texts[i]));

    static const char after_reset[] =
        "\0#timeScale us\n1,Core_0,0,T,Größe€,0,start\n2,Core_0,0,T,Größe€,0,terminate\0\0";
    assert_reads_as_reference(after_reset, sizeof after_reset);
}

TL_TEST(test_utf16)
{
    const char *text = "\ufeff#timeScale us\r\n1,Core_0,0,T,Größe€,0,start,😀\r\n2,Core_0,0,T,Größe€,0,terminate\r\n";
    for (int i = 0; i < 4; i++) {
        size_t size;
        g_autofree char *data =
            g_convert(text + (i & 2 ? 3 : 0), -1, i & 1 ? "UTF-16BE" : "UTF-16LE", "UTF-8", NULL, &size, NULL);
        assert_reads_as_reference(data, size);
        g_autoptr(TlSnapshot) trace = tl_test_decode_whole(data, size);
        assert_logged(trace, 0, "start: task=Größe€, instance=0, note=😀");
    }
}

TL_TEST(test_quotes_and_notes)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("1,S,-1,SIM,\"f(a, \"\"b\"\")\",,tag,INIT,0,,\n"
                                                     "2,,0,XY,\"a\"b,7,odd,\"1, 2\"\n"
                                                     "3,,0,XY,\"open,7,odd,\"1\", 2\n");
    assert_logged(trace, 0, "tag: simulation=f(a, \"b\"), instance=-1, source=S, source_instance=-1, note=INIT,0");
    assert_logged(trace, 1, "odd: XY=\"a\"b, instance=7, note=1, 2");
    assert_logged(trace, 2, "odd: XY=\"open, instance=7, note=\"1\", 2");
}

TL_TEST(test_other_lines_are_counted)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("Boot 1.2, heap 32768\n"
                                                     "\n"
                                                     "1,Core_0,0,T,A,0,start\n"
                                                     "2;Core_0;0;T;A;0;preempt\n"
                                                     "3,Core_0,0,T,,0,preempt\n"
                                                     "4.,Core_0,0,T,A,0,preempt\n"
                                                     "5,Core_0,0,T,A,0\n");
    assert_int_equal(trace->events.length, 1);
    assert_warned(trace, "not a BTF event", 1, 1);
    assert_warned(trace, "may have been an event", 4, 4);
}

TL_TEST(test_a_broken_event_is_damage_but_a_console_line_is_not)
{
    static const struct {
        const char *line;
        bool is_damage;
    } cases[] = {
        { "2,Core_0,0,T\n", true },
        { "\"2\",\"Core_0\",\"0\",\"T\"\n", true },
        { "_0,0,T,A,0,preempt\n", true },
        { "2.000.000,Core_0,0,T,A,0,preempt\n", true },
        { "temperature 21, fan 3, heap 4096, ok\n", false },
        { "time,source,instance,type,target,instance,event\n", false },
        { "2,Core_0,0,T", false }, /* a shorter recording */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(START "\n", cases[i].line, NULL);
        g_autoptr(TlSnapshot) trace = tl_btf_test_decode(text);
        assert_int_equal(trace->n_warnings, 1);
        assert_int_equal(tl_snapshot_lacks_events(trace), cases[i].is_damage);
    }
}

static GString *join_by_zeros(const char *before, size_t n_zeros, const char *after)
{
    GString *text = g_string_new(before);
    for (size_t i = 0; i < n_zeros; i++)
        g_string_append_c(text, '\0');
    return g_string_append(text, after);
}

TL_TEST(test_a_zeroed_block_is_a_loss)
{
    g_autoptr(GString) text = join_by_zeros("#timeScale ns\n10,C,0,T,A,0,start\n20,C,0,T,A,0,wait\n", 512,
                                            "0,C,0,T,A,0,poll\n90,C,0,T,A,0,terminate\n");
    g_autoptr(TlSnapshot) trace = tl_test_decode_whole(text->str, text->len);
    assert_task(trace, "A", "10 running, 20 unknown, 90 suspended");
    assert_warned(trace, "all zeros", 1, 5);
    assert_true(tl_snapshot_has_loss(trace, (TlRange){ 50, 50 }));
    tl_test_assert_pieces_agree(text->str, text->len, NULL);

    g_autoptr(GString) padded = join_by_zeros("#timeScale ns\n" THREE_EVENTS "4,Core_0,0,T,A,0,wait", 4096, "\r\n");
    g_autoptr(TlSnapshot) whole = tl_test_decode_whole(padded->str, padded->len);
    assert_int_equal(whole->events.length, 4);
    assert_int_equal(whole->n_warnings, 0);
}

TL_TEST(test_a_time_scale_that_is_not_one_is_named)
{
    static const char *const texts[] = { "# timeScale us\n" START, "#time scale us\n" START,
                                         "# Time Scale ms\n" START };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(TlSnapshot) trace = tl_btf_test_decode(texts[i]);
        assert_int_equal(trace->range.start_ns, 1);
        assert_warned(trace, "time scale was ignored", 1, 1);
    }
}

TL_TEST(test_last_line)
{
    g_autoptr(TlSnapshot) cut = tl_btf_test_decode(START "\n2,C,0,T,A,0,termi\n3,C,0,T,A,0,termi");
    assert_int_equal(cut->events.length, 2);
    assert_warned(cut, "cut short", 1, 3);
    g_autoptr(TlSnapshot) with_note = tl_btf_test_decode(START "\n2,C,0,T,A,0,odd,");
    assert_int_equal(with_note->events.length, 2);
    g_autoptr(TlSnapshot) in_header = tl_btf_test_decode(START "\n#timeScale n");
    assert_int_equal(in_header->events.length, 1);
}

TL_TEST(test_long_lines)
{
    g_autofree char *letters = g_strnfill(100000, 'x');
    g_autofree char *blanks = g_strnfill(100000, ' ');
    g_autofree char *text =
        g_strconcat("#timeScale ns\n", blanks, START, blanks, "\n2,C,0,T,Ä,0,start,", letters, "\n", NULL);
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode(text);
    assert_int_equal(trace->events.length, 2);
    assert_task(trace, "Ä", "1 unknown, 2 running");
    assert_warned(trace, "longer than 64 KiB", 1, 3);
    tl_test_assert_pieces_agree(text, strlen(text), NULL);
}

TL_TEST(test_times_are_exact_and_rounded_down)
{
    static const struct {
        const char *scale, *time;
        int64_t ns;
    } cases[] = {
        { "ns", "1443097648250368731", 1443097648250368731 },
        { "ps", "1443097648250368731999", 1443097648250368731 },
        { "s", "1443097648.2503687319", 1443097648250368731 },
        { "ps", "1999", 1 },
        { "ps", "-1", -1 },
        { "ps", "99.5", 0 },
        { "ms", "8.5", 8500000 },
        { "us", "-0.0011", -2 },
        { "us", "-0.0010", -1 },
        { "us", "000000000000000000000012", 12000 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("#timeScale %s\n%s,C,0,T,A,0,start\n", cases[i].scale, cases[i].time);
        g_autoptr(TlSnapshot) trace = tl_btf_test_decode(text);
        assert_int_equal(trace->range.start_ns, cases[i].ns);
    }
}

TL_TEST(test_impossible_times_are_skipped)
{
    g_autoptr(TlSnapshot) trace =
        tl_btf_test_decode("#timeScale s\n9999999999,C,0,T,A,0,start\n99999999999999999999999,C,0,T,A,0,start\n" START);
    assert_int_equal(trace->events.length, 1);
    assert_warned(trace, "146 years", 2, 2);
}

TL_TEST(test_times_that_overflow_32_bits)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("2147483000,C,0,T,A,0,start\n"
                                                     "-2147483296,C,0,T,A,0,wait\n"
                                                     "2147483500,C,0,T,A,0,poll\n"
                                                     "-1000000000,C,0,T,A,0,resume\n"
                                                     "5,C,0,T,A,0,terminate\n");
    assert_task(trace, "A",
                "2147483000 running, 2147483500 polling, 2147484000 blocked, 3294967296 running, 4294967301 suspended");
    assert_warned(trace, "overflowed 32 bits", 1, 2);
}

TL_TEST(test_sorting_keeps_the_order_of_an_instant)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("9,C,0,T,A,0,terminate\n"
                                                     "5,C,0,T,A,0,preempt\n"
                                                     "5,C,0,T,A,0,wait\n"
                                                     "1,C,0,T,A,0,start\n");
    assert_task(trace, "A", "1 running, 5 blocked, 9 suspended");
}

TL_TEST(test_latest_meta_line_holds_even_for_repeated_lines)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode("#typeTable\n"
                                                     "#-0 T\n"
                                                     "# a comment\n"
                                                     "#-1 R\n"
                                                     "#entityTable\n"
                                                     "#-5 First task\n"
                                                     "#other\n"
                                                     "#-6 Ignored\n"
                                                     "1,6,0,0,5,0,start\n"
                                                     "2,6,0,0,5,0,terminate\n"
                                                     "3,5,0,1,f,0,start\n"
                                                     "#entityMapping 5 Second task\n"
                                                     "#typeMapping 1 T\n"
                                                     "#timeScale us\n"
                                                     "1,6,0,0,5,0,terminate\n"
                                                     "2,6,0,1,5,0,start\n");
    assert_task(trace, "First task", "1 running, 2 suspended");
    assert_task(trace, "Second task", "1 unknown, 1000 suspended, 2000 running");
    assert_logged(trace, 2, "start: runnable=f, instance=0, source=First task, source_instance=0");
    assert_cpu(trace, "6", "1 running First task, 2 idle, 2000 running Second task");
}

TL_TEST(test_properties_and_recorder_warnings)
{
    g_autoptr(TlSnapshot) trace = tl_btf_test_decode(
        "#creator One\n#creator Two 1.0\n#ringOverflow true\n#truncated false\n#timeScale=us\n" START);
    assert_string_equal(tl_snapshot_get_property(trace, "producer"), "Two 1.0");
    assert_contains(tl_snapshot_get_property(trace, "clock"), "names no time scale");
    assert_warned(trace, "oldest events are missing", 1, 3);
    assert_warned(trace, "time scale was ignored", 1, 5);
    assert_int_equal(trace->n_warnings, 2);
}

TL_TEST(test_refusals)
{
    assert_refused("#version 2.2.0\n#timeScale us\n", "no BTF events");
    assert_refused("#timeScale ticks\n" THREE_EVENTS, "The time scale “ticks”");
    assert_refused(THREE_EVENTS "1.23457E+11,C,0,T,A,0,start\n",
                   "line 4 has lost digits, as happens when a spreadsheet");
    assert_refused("1,00001E+11;C;0;T;A;0;start\n", "spreadsheet");
    assert_refused("\x9f\xeb\x01", "BPF");
    assert_refused("\xeb\x9f", "BPF");
}

static int probe(const char *data, size_t size, bool at_end)
{
    return tl_btf_format.probe(&(TlHead){ (const uint8_t *)data, size, true, at_end });
}

TL_TEST(test_recognition)
{
    static const struct {
        const char *text;
        int score;
    } cases[] = {
        { "boot\n\033[0mok\r#timeScale us\r", TL_MATCH_SURE },
        { "#version 2.2.0\n#creator x\n", TL_MATCH_SURE },
        { "boot\n" THREE_EVENTS, TL_MATCH_SURE },
        { START "\n", TL_MATCH_LIKELY },
        { "#version 2.2.0\n", TL_MATCH_WEAK },
        { "#timeScale s", TL_MATCH_NONE }, /* the line may go on */
        { "#version 330 core\n#creator x\nvoid main() {}\n", TL_MATCH_NONE },
        { "1,2,3,4,5,6,7\n1,Ann,3,M,x,6,y\n1,2,3,4,5,6,start\n", TL_MATCH_NONE },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(probe(cases[i].text, strlen(cases[i].text), false), cases[i].score);
}

TL_TEST(test_text_in_a_binary_file_proves_little)
{
    g_autoptr(GString) data = g_string_new("boot\n");
    for (int i = 0; i < 1000; i++)
        g_string_append_c(data, (char)(i % 4));
    g_string_append(data, "\n#version 2.2.0\n#timeScale us\n");
    assert_int_equal(probe(data->str, data->len, true), TL_MATCH_NONE);
    g_string_append(data, THREE_EVENTS);
    assert_int_equal(probe(data->str, data->len, true), TL_MATCH_WEAK);
    for (int i = 0; i < 10; i++)
        g_string_append(data, THREE_EVENTS);
    assert_int_equal(probe(data->str, data->len, false), TL_MATCH_SURE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ways_of_saving),
        cmocka_unit_test(test_utf16),
        cmocka_unit_test(test_quotes_and_notes),
        cmocka_unit_test(test_other_lines_are_counted),
        cmocka_unit_test(test_a_broken_event_is_damage_but_a_console_line_is_not),
        cmocka_unit_test(test_a_zeroed_block_is_a_loss),
        cmocka_unit_test(test_a_time_scale_that_is_not_one_is_named),
        cmocka_unit_test(test_last_line),
        cmocka_unit_test(test_long_lines),
        cmocka_unit_test(test_times_are_exact_and_rounded_down),
        cmocka_unit_test(test_impossible_times_are_skipped),
        cmocka_unit_test(test_times_that_overflow_32_bits),
        cmocka_unit_test(test_sorting_keeps_the_order_of_an_instant),
        cmocka_unit_test(test_latest_meta_line_holds_even_for_repeated_lines),
        cmocka_unit_test(test_properties_and_recorder_warnings),
        cmocka_unit_test(test_refusals),
        cmocka_unit_test(test_recognition),
        cmocka_unit_test(test_text_in_a_binary_file_proves_little),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
