#include "tl-ftrace-container.h"

#include "tl-decoding.h"
#include "tl-id-table.h"

#include <errno.h>
#include <glib/gi18n.h>

enum {
    FIRST_HEADER_SIZE = 256 << 10,
    MAX_SECTION_SIZE = 96 << 20, /* also of all the header of version 6. The kernel's symbols take a tenth of that */
    MAX_OPTION_SECTIONS = 1024,
    MAX_BUFFERS = 256,
    LEAST_PAGE_SIZE = 256,
    MAX_PAGE_SIZE = 1 << 20,
    MAX_CLOCKS_SIZE = 1024,
    SECTION_HEADER_SIZE = 16,
    SECTION_IS_PACKED = 1,
    KEYWORD_SIZE = 10,
    TABLE_ROW_SIZE = 16,
};

/* Those from HEADER_INFO on give the offset of a section with the same id. */
typedef enum {
    OPTION_DONE = 0,
    OPTION_DATE = 1,
    OPTION_CPUSTAT = 2,
    OPTION_BUFFER = 3,
    OPTION_TRACECLOCK = 4,
    OPTION_UNAME = 5,
    OPTION_OFFSET = 7,
    OPTION_CPUCOUNT = 8,
    OPTION_VERSION = 9,
    OPTION_TSC2NSEC = 14,
    OPTION_HEADER_INFO = 16,
    OPTION_FTRACE_EVENTS = 17,
    OPTION_EVENT_FORMATS = 18,
    OPTION_KALLSYMS = 19,
    OPTION_PRINTK = 20,
    OPTION_CMDLINES = 21,
    OPTION_BUFFER_TEXT = 22,
} Option;

typedef struct {
    TlFtraceContainer *container;
    char *clock;       /* by the option, if there is one */
    GArray *instances; /* in version 6, the offsets of their tables */
    uint32_t sections_read;
    bool is_latency_text;
} Reading;

static void free_format(void *item)
{
    TlFtraceFormat *format = item;
    g_free(format->system);
    g_free(format->text);
    g_free(format);
}

/* Texts */

static void take_text(TlCursor *cursor, uint64_t size, char **text)
{
    const uint8_t *data = tl_cursor_take(cursor, size);
    g_free(*text);
    *text = data != NULL ? g_strndup((const char *)data, size) : NULL;
}

static void take_sized_text(TlCursor *cursor, size_t size_width, char **text)
{
    take_text(cursor, tl_cursor_read_uint(cursor, size_width), text);
}

/* Up to a zero. It is borrowed from the cursor. */
static const char *take_string(TlCursor *cursor)
{
    size_t size = tl_cursor_get_remaining(cursor);
    size = size > 0 ? strnlen((const char *)cursor->data + cursor->offset, size) : 0;
    const uint8_t *data = tl_cursor_take(cursor, size + 1);
    return data != NULL ? (const char *)data : "";
}

/* The parts that version 6 has in a row, and version 7 in sections */

static void read_formats(TlFtraceContainer *self, TlCursor *cursor, const char *system)
{
    for (uint32_t n_left = tl_cursor_read_uint(cursor, 4); n_left > 0 && !cursor->overrun; n_left--) {
        g_autofree char *text = NULL;
        take_sized_text(cursor, 8, &text);
        const char *id = text != NULL ? strstr(text, "\nID:") : NULL;
        if (id == NULL)
            continue;
        TlFtraceFormat *format =
            tl_id_table_get(self->formats, g_ascii_strtoull(id + strlen("\nID:"), NULL, 10), sizeof *format);
        if (format->text == NULL)
            *format = (TlFtraceFormat){ format->id, g_strndup(system, TL_MAX_NAME_SIZE), g_steal_pointer(&text) };
    }
}

static void read_part(TlFtraceContainer *self, TlCursor *cursor, Option part)
{
    if (part == OPTION_HEADER_INFO) {
        take_string(cursor);
        take_sized_text(cursor, 8, &self->page_header);
        take_string(cursor);
        tl_cursor_take(cursor, tl_cursor_read_uint(cursor, 8));
    } else if (part == OPTION_FTRACE_EVENTS) {
        read_formats(self, cursor, "ftrace");
    } else if (part == OPTION_EVENT_FORMATS) {
        for (uint32_t n_left = tl_cursor_read_uint(cursor, 4); n_left > 0 && !cursor->overrun; n_left--)
            read_formats(self, cursor, take_string(cursor));
    } else if (part == OPTION_KALLSYMS) {
        tl_cursor_take(cursor, tl_cursor_read_uint(cursor, 4));
    } else if (part == OPTION_PRINTK) {
        take_sized_text(cursor, 4, &self->printk_formats);
    } else {
        take_sized_text(cursor, 8, &self->saved_names);
    }
}

/* @clocks is one name, or all with the chosen one in brackets. */
static void add_clock(TlFtraceContainer *self, const char *clocks)
{
    const char *name = strchr(clocks, '[') != NULL ? strchr(clocks, '[') + 1 : clocks;
    g_autofree char *clock = g_strndup(name, strcspn(name, "] \n"));
    if (clock[0] != '\0' && !g_ptr_array_find_with_equal_func(self->clocks, clock, g_str_equal, NULL))
        g_ptr_array_add(self->clocks, g_steal_pointer(&clock));
}

/* Returns whether the buffer has any pages. */
static bool read_table(TlFtraceContainer *self, TlCursor *cursor, uint32_t n_rows, TlFtraceExtent like)
{
    guint n_before = self->extents->len;
    like.buffer = self->n_buffers++;
    cursor->overrun |= like.page_size < LEAST_PAGE_SIZE || like.page_size > MAX_PAGE_SIZE || n_rows > TL_MAX_CPUS ||
                       self->n_buffers > MAX_BUFFERS;
    for (uint32_t i = 0; i < n_rows && !cursor->overrun; i++) {
        like.cpu = self->version == 6 ? i : tl_cursor_read_uint(cursor, 4);
        like.offset = tl_cursor_read_uint(cursor, 8);
        like.size = tl_cursor_read_uint(cursor, 8);
        cursor->overrun |= like.cpu >= TL_MAX_CPUS || (like.offset | like.size) > INT64_MAX;
        if (like.size > 0 && !cursor->overrun)
            g_array_append_val(self->extents, like);
    }
    return self->extents->len > n_before;
}

/* Both versions have these. */
static void read_option(Reading *reading, Option option, TlCursor *data)
{
    TlFtraceContainer *self = reading->container;
    g_autofree char *text = g_strndup((const char *)data->data, data->size);
    if (option == OPTION_DATE || option == OPTION_OFFSET) {
        int64_t scale = option == OPTION_DATE ? 1000 : 1;
        int64_t offset = CLAMP(g_ascii_strtoll(text, NULL, 0), -TL_TIME_MAX / 2 / scale, TL_TIME_MAX / 2 / scale);
        self->offset_ns = CLAMP(self->offset_ns + offset * scale, -TL_TIME_MAX / 2, TL_TIME_MAX / 2);
    } else if (option == OPTION_CPUSTAT) {
        g_ptr_array_add(self->stats, g_steal_pointer(&text));
    } else if (option == OPTION_TRACECLOCK || option == OPTION_UNAME || option == OPTION_VERSION) {
        take_text(data, data->size,
                  option == OPTION_UNAME     ? &self->uname
                  : option == OPTION_VERSION ? &self->recorder
                                             : &reading->clock);
    } else if (option == OPTION_CPUCOUNT && self->version > 6) {
        self->n_cpus = tl_cursor_read_uint(data, 4);
    } else if (option == OPTION_TSC2NSEC) {
        self->multiplier = tl_cursor_read_uint(data, 4);
        self->shift = tl_cursor_read_uint(data, 4) % 64;
    }
}

static TlCursor take_option(TlCursor *cursor)
{
    uint32_t size = tl_cursor_read_uint(cursor, 4);
    const uint8_t *data = tl_cursor_take(cursor, size);
    return (TlCursor){ data != NULL ? data : (const uint8_t *)"", data != NULL ? size : 0, 0, cursor->big_endian };
}

/* Version 6 */

static bool take_keyword(TlCursor *cursor, const char *keyword)
{
    bool is_there = tl_cursor_get_remaining(cursor) >= KEYWORD_SIZE &&
                    memcmp(cursor->data + cursor->offset, keyword, KEYWORD_SIZE) == 0;
    return is_there && tl_cursor_take(cursor, KEYWORD_SIZE) != NULL;
}

/* With the option for clocks, the buffer's own follows its table. */
static void read_old_buffer(Reading *reading, TlCursor *cursor)
{
    TlFtraceContainer *self = reading->container;
    cursor->overrun |= !take_keyword(cursor, "flyrecord");
    if (!read_table(self, cursor, self->n_cpus, (TlFtraceExtent){ .page_size = self->page_size }) ||
        reading->clock == NULL)
        return;
    TlCursor rest = *cursor;
    g_autofree char *clocks = NULL;
    take_sized_text(&rest, 8, &clocks);
    add_clock(self, clocks != NULL && strchr(clocks, '[') != NULL ? clocks : reading->clock);
}

/* An instance's table lies after the pages of the buffers before it, so a cut file may lack it. */
static void read_old_instance(Reading *reading, uint64_t offset)
{
    TlFtraceContainer *self = reading->container;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    TlCursor cursor = tl_ftrace_file_read(
        &self->file, offset, KEYWORD_SIZE + (uint64_t)self->n_cpus * TABLE_ROW_SIZE + MAX_CLOCKS_SIZE, bytes);
    read_old_buffer(reading, &cursor);
    if (cursor.overrun)
        g_array_append_vals(self->extents,
                            &(TlFtraceExtent){ 0, self->n_buffers, LEAST_PAGE_SIZE, false, INT64_MAX, 1 }, 1);
}

static void pass_parts(TlCursor *cursor)
{
    g_auto(TlFtraceContainer) unkept = { .file.fd = -1, .formats = tl_id_table_new(free_format) };
    for (Option part = OPTION_HEADER_INFO; part <= OPTION_CMDLINES; part++)
        read_part(&unkept, cursor, part);
}

/* Nothing says how long the header is, so more is read until its parts fit, with room for the options. */
static TlCursor read_old_header(const TlFtraceFile *file, size_t start, GByteArray *bytes)
{
    for (size_t size = FIRST_HEADER_SIZE;; size *= 8) {
        TlCursor cursor = tl_ftrace_file_read(file, start, MIN(size, MAX_SECTION_SIZE), bytes), trial = cursor;
        if (cursor.size < size)
            return cursor;
        pass_parts(&trial);
        uint64_t n_cpus = tl_cursor_read_uint(&trial, 4);
        if (tl_cursor_get_remaining(&trial) >= FIRST_HEADER_SIZE / 2 + n_cpus * MAX_CLOCKS_SIZE * 8)
            return cursor;
    }
}

static bool read_version_6(Reading *reading, size_t start)
{
    TlFtraceContainer *self = reading->container;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    TlCursor cursor = read_old_header(&self->file, start, bytes);
    for (Option part = OPTION_HEADER_INFO; part <= OPTION_CMDLINES; part++)
        read_part(self, &cursor, part);
    self->n_cpus = tl_cursor_read_uint(&cursor, 4);
    for (bool has_options = take_keyword(&cursor, "options  "); has_options && !cursor.overrun;) {
        Option option = tl_cursor_read_uint(&cursor, 2);
        if (option == OPTION_DONE)
            break;
        TlCursor data = take_option(&cursor);
        if (option == OPTION_BUFFER && reading->instances->len < MAX_BUFFERS)
            g_array_append_vals(reading->instances, &(uint64_t){ tl_cursor_read_uint(&data, 8) }, 1);
        else
            read_option(reading, option, &data);
    }
    reading->is_latency_text = take_keyword(&cursor, "latency  ");
    read_old_buffer(reading, &cursor);
    for (guint i = 0; i < reading->instances->len && !cursor.overrun; i++)
        read_old_instance(reading, g_array_index(reading->instances, uint64_t, i));
    return !cursor.overrun;
}

/* Version 7 */

static bool read_section_header(const TlFtraceFile *file, uint64_t offset, Option id, bool *is_packed, uint64_t *size)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    TlCursor header = tl_ftrace_file_read(file, offset, SECTION_HEADER_SIZE, bytes);
    bool is_that = tl_cursor_read_uint(&header, 2) == id;
    *is_packed = tl_cursor_read_uint(&header, 2) & SECTION_IS_PACKED && file->packer != TL_FTRACE_UNPACKED;
    tl_cursor_take(&header, 4);
    *size = tl_cursor_read_uint(&header, 8);
    return is_that && !header.overrun;
}

/* If it cannot be read, the cursor has overrun. */
static TlCursor read_section(TlFtraceFile *file, uint64_t offset, Option id, GByteArray *bytes)
{
    bool is_packed;
    uint64_t size;
    bool is_read = read_section_header(file, offset, id, &is_packed, &size) && size <= MAX_SECTION_SIZE &&
                   file->n_unpacked <= 4L * MAX_SECTION_SIZE;
    offset += SECTION_HEADER_SIZE;
    is_read = is_read && (is_packed ? tl_ftrace_file_unpack(file, &offset, MAX_SECTION_SIZE, bytes)
                                    : tl_ftrace_file_read(file, offset, size, bytes).size == size);
    return (TlCursor){ bytes->data, bytes->len, 0, file->big_endian, !is_read };
}

static bool read_new_buffer(TlFtraceContainer *self, TlCursor *data)
{
    TlFtraceExtent like = { 0 };
    if (!read_section_header(&self->file, tl_cursor_read_uint(data, 8), OPTION_BUFFER, &like.is_packed, &like.size))
        return false;
    take_string(data);
    const char *clock = take_string(data);
    like.page_size = tl_cursor_read_uint(data, 4);
    if (read_table(self, data, tl_cursor_read_uint(data, 4), like))
        add_clock(self, clock);
    return !data->overrun;
}

static bool read_new_option(Reading *reading, Option option, TlCursor *data)
{
    TlFtraceContainer *self = reading->container;
    reading->is_latency_text |= option == OPTION_BUFFER_TEXT;
    if (option == OPTION_BUFFER)
        return read_new_buffer(self, data);
    if (option < OPTION_HEADER_INFO || option > OPTION_CMDLINES) {
        read_option(reading, option, data);
        return true;
    }
    if (option == OPTION_KALLSYMS || reading->sections_read >> option & 1)
        return true;
    reading->sections_read |= 1U << option;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    TlCursor section = read_section(&self->file, tl_cursor_read_uint(data, 8), option, bytes);
    read_part(self, &section, option);
    return !section.overrun || option >= OPTION_PRINTK; /* the events can do without those */
}

/* Each section of options ends with the offset of the next, which lies further on. */
static bool read_version_7(Reading *reading, uint64_t offset)
{
    for (int n_sections = 0; offset != 0; n_sections++) {
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        TlCursor cursor = read_section(&reading->container->file, offset, OPTION_DONE, bytes);
        for (;;) {
            Option option = tl_cursor_read_uint(&cursor, 2);
            TlCursor data = take_option(&cursor);
            if (cursor.overrun || n_sections == MAX_OPTION_SECTIONS || !read_new_option(reading, option, &data))
                return false;
            if (option != OPTION_DONE)
                continue;
            uint64_t next = tl_cursor_read_uint(&data, 8);
            if (next != 0 && next <= offset)
                return false;
            offset = next;
            break;
        }
    }
    return true;
}

/* The whole */

static bool read_packer(TlFtraceFile *file, TlCursor *cursor, GError **error)
{
    static const char *const names[] = {
        [TL_FTRACE_UNPACKED] = "none", [TL_FTRACE_ZSTD] = "zstd", [TL_FTRACE_ZLIB] = "zlib"
    };
    const char *name = take_string(cursor);
    take_string(cursor);
    for (file->packer = 0; file->packer < G_N_ELEMENTS(names); file->packer++)
        if (g_str_equal(name, names[file->packer]) || cursor->overrun)
            return true;
    return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                     _("The trace.dat is compressed in a way that is not known. Rewrite it with “trace-cmd convert "
                       "--compression none”."));
}

bool tl_ftrace_container_read(TlFtraceContainer *self, const char *path, GError **error)
{
    *self = (TlFtraceContainer){ .extents = g_array_new(FALSE, FALSE, sizeof(TlFtraceExtent)),
                                 .formats = tl_id_table_new(free_format),
                                 .clocks = g_ptr_array_new_with_free_func(g_free),
                                 .stats = g_ptr_array_new_with_free_func(g_free) };
    if (!tl_ftrace_file_open(&self->file, path))
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED, "%s. %s", g_strerror(errno),
                         _("Check the file and its drive."));
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    TlCursor cursor = tl_ftrace_file_read(&self->file, 0, LEAST_PAGE_SIZE, bytes);
    tl_cursor_take(&cursor, strlen(TL_FTRACE_MAGIC));
    self->version = g_ascii_strtoull(take_string(&cursor), NULL, 10);
    cursor.big_endian = self->file.big_endian = tl_cursor_read_uint(&cursor, 1) != 0;
    self->long_size = tl_cursor_read_uint(&cursor, 1) == 4 ? 4 : 8;
    self->page_size = tl_cursor_read_uint(&cursor, 4);
    if (!cursor.overrun && self->version != 6 && self->version != 7)
        return tl_refuse(
            error, TL_DECODE_ERROR_UNSUPPORTED,
            _("The trace.dat is not of version 6 or 7. Rewrite it with “trace-cmd convert --file-version 7”."));
    if (self->version == 7 && !read_packer(&self->file, &cursor, error))
        return false;

    g_autoptr(GArray) instances = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    Reading reading = { self, .instances = instances };
    uint64_t start = self->version == 7 ? tl_cursor_read_uint(&cursor, 8) : cursor.offset;
    bool is_whole = !cursor.overrun && (self->version == 7 ? read_version_7 : read_version_6)(&reading, start);
    g_free(reading.clock);
    if (reading.is_latency_text && self->extents->len == 0)
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                         _("The trace.dat holds only a latency tracer’s text. Record events, with “trace-cmd record -e "
                           "sched -e irq”."));
    return (is_whole && self->page_header != NULL && self->n_cpus <= TL_MAX_CPUS) ||
           tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                     _("The trace.dat is cut short or damaged in the part that describes its events, which version 7 "
                       "has at its end. Copy it again."));
}

void tl_ftrace_container_clear(TlFtraceContainer *self)
{
    tl_ftrace_file_close(&self->file);
    g_clear_pointer(&self->extents, g_array_unref);
    g_clear_pointer(&self->formats, g_hash_table_unref);
    g_clear_pointer(&self->clocks, g_ptr_array_unref);
    g_clear_pointer(&self->stats, g_ptr_array_unref);
    g_free(self->page_header);
    g_free(self->printk_formats);
    g_free(self->saved_names);
    g_free(self->uname);
    g_free(self->recorder);
}
