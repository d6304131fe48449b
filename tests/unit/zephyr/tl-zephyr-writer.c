#include "tl-zephyr-writer.h"

enum {
    NAME_SIZE = 20,
    MUTEX = 0x20000100,
    SEMAPHORE = 0x20000200,
    QUEUE = 0x20000300,
    HEAP = 0x20000400,
    THREADS = 0x20010000,
    FOREVER = -100,
};

TlZephyrWriter tl_zephyr_writer_new(unsigned stamp_size, unsigned id_size)
{
    return (TlZephyrWriter){ g_byte_array_new(), stamp_size, id_size };
}

void tl_zephyr_writer_clear(TlZephyrWriter *self)
{
    g_byte_array_unref(self->bytes);
}

static void put(TlZephyrWriter *self, uint64_t number, size_t size)
{
    g_byte_array_append(self->bytes, (const uint8_t *)&(uint64_t){ GUINT64_TO_LE(number) }, size);
}

void tl_zephyr_write_text(TlZephyrWriter *self, const char *text, size_t size)
{
    for (size_t i = 0; i < size || *text != '\0'; i++)
        put(self, *text != '\0' ? *text++ : 0, 1);
}

void tl_zephyr_write_words(TlZephyrWriter *self, const int64_t *id_and_words, size_t n)
{
    put(self, self->now_ns, self->stamp_size);
    for (size_t i = 0; i < n; i++)
        put(self, id_and_words[i], i == 0 ? self->id_size : 4);
}

void tl_zephyr_write_thread(TlZephyrWriter *self, unsigned id, uint32_t address, const char *name)
{
    tl_zephyr_write(self, id, address);
    tl_zephyr_write_text(self, name, NAME_SIZE);
}

void tl_zephyr_write_priority(TlZephyrWriter *self, uint32_t address, const char *name, int priority)
{
    tl_zephyr_write(self, Z_PRIORITY, address);
    put(self, priority, 1);
    tl_zephyr_write_text(self, name, NAME_SIZE);
}

void tl_zephyr_write_named(TlZephyrWriter *self, const char *name, uint32_t first, uint32_t second)
{
    tl_zephyr_write(self, Z_NAMED);
    tl_zephyr_write_text(self, name, NAME_SIZE);
    put(self, first, 4);
    put(self, second, 4);
}

/* A row with a count of 0 is about a thread. Numbers in the script replace its words
 * from the second on, or a sleep's time-out. */
static const struct {
    const char *word;
    size_t n;
    int64_t id_and_words[4];
} rows[] = {
    { "enter", 1, { Z_ISR_ENTER } },
    { "exit", 1, { Z_ISR_EXIT } },
    { "idle", 1, { Z_IDLE } },
    { "out", 0, { Z_OUT } },
    { "in", 0, { Z_IN } },
    { "create", 0, { Z_CREATE } },
    { "suspend", 0, { Z_SUSPEND } },
    { "end", 0, { Z_END } },
    { "ready", 0, { Z_READY } },
    { "pend", 0, { Z_PEND } },
    { "priority", 0, { Z_PRIORITY } },
    { "sleep", 2, { Z_SLEEP, 1000 } },
    { "slept", 3, { Z_SLEPT, 1000, 0 } },
    { "slept-5s", 3, { Z_SLEPT, 5000000, 0 } },
    { "sem-give", 2, { Z_SEM_GIVE, SEMAPHORE } },
    { "sem-blocking", 3, { Z_SEM_BLOCKING, SEMAPHORE, FOREVER } },
    { "sem-taken", 4, { Z_SEM_TAKEN, SEMAPHORE, FOREVER, 0 } },
    { "mutex-blocking", 3, { Z_MUTEX_BLOCKING, MUTEX, FOREVER } },
    { "mutex-locked", 4, { Z_MUTEX_LOCKED, MUTEX, FOREVER, 0 } },
    { "mutex-unlock", 2, { Z_MUTEX_UNLOCK, MUTEX } },
    { "mutex-unlocked", 3, { Z_MUTEX_UNLOCKED, MUTEX, 0 } },
    { "mutex-unlocked-old", 2, { Z_MUTEX_UNLOCKED, MUTEX } },
    { "put", 3, { Z_MSGQ_PUT, QUEUE, 0 } },
    { "put-done", 4, { Z_MSGQ_PUT_DONE, QUEUE, 0, 0 } },
    { "get-blocking", 3, { Z_MSGQ_GET_BLOCKING, QUEUE, FOREVER } },
    { "got", 4, { Z_MSGQ_GOT, QUEUE, FOREVER, 0 } },
    { "put-blocking", 3, { Z_MSGQ_PUT_BLOCKING, QUEUE, FOREVER } },
    { "fifo-put", 3, { Z_FIFO_PUT, QUEUE, HEAP } },
    { "fifo-blocking", 3, { Z_QUEUE_GET_BLOCKING, QUEUE, FOREVER } },
    { "fifo-got", 4, { Z_FIFO_GOT, QUEUE, FOREVER, HEAP } },
    { "malloc", 3, { Z_MALLOC, HEAP } },
    { "free", 3, { Z_FREE, HEAP } },
    { "realloc", 4, { Z_REALLOC, HEAP } },
};

static void write_step(TlZephyrWriter *self, char **words)
{
    if (g_ascii_isdigit(words[0][0]))
        self->now_ns = g_ascii_strtoll(*words++, NULL, 10) * 1000;
    size_t row = 0;
    while (row < G_N_ELEMENTS(rows) && strcmp(rows[row].word, words[0]) != 0)
        row++;
    g_assert(row < G_N_ELEMENTS(rows));
    int64_t numbers[4];
    memcpy(numbers, rows[row].id_and_words, sizeof numbers);
    for (size_t i = 2; i < rows[row].n && words[i - 1] != NULL; i++)
        numbers[i] = g_ascii_strtoll(words[i - 1], NULL, 0);
    if (numbers[0] == Z_SLEEP && words[1] != NULL)
        numbers[1] = g_ascii_strtoll(words[1], NULL, 0);
    if (rows[row].n > 0)
        tl_zephyr_write_words(self, numbers, rows[row].n);
    else if (words[1] == NULL)
        g_assert_not_reached();
    else if (numbers[0] == Z_PRIORITY)
        tl_zephyr_write_priority(self, THREADS + 0x100 * words[1][0], words[1],
                                 (int)g_ascii_strtoll(words[2], NULL, 10));
    else
        tl_zephyr_write_thread(self, numbers[0], THREADS + 0x100 * words[1][0], words[1]);
}

void tl_zephyr_write_script(TlZephyrWriter *self, const char *script)
{
    g_auto(GStrv) steps = g_strsplit(script, ";", -1);
    for (char **step = steps; *step != NULL; step++) {
        g_auto(GStrv) words = g_strsplit(g_strstrip(*step), " ", -1);
        if (words[0] != NULL)
            write_step(self, words);
    }
}
