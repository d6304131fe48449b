#include "tl-target-server.h"

#include "tl-visit.h"

#include <sys/socket.h>
#include <unistd.h>

enum {
    RAM_ADDRESS = 0x20000000,
    RANGE_SIZE = 512,
};

static void check_outcome(bool is_copied, const TlBufferCopy *copy, const GError *error)
{
    g_assert_true(is_copied ? error == NULL && copy->format != NULL && copy->file->len > 0
                            : g_utf8_validate(error->message, -1, NULL) && strchr(error->message, '\033') == NULL);
}

/* Takes the requests, so that the client is never held up by a full socket. */
static void *drain(void *data)
{
    char requests[4096];
    while (read(GPOINTER_TO_INT(data), requests, sizeof requests) > 0)
        continue;
    return NULL;
}

static void visit(TlServerKind kind, const uint8_t *data, size_t size)
{
    int ends[2];
    g_assert_true(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
    g_assert_true(write(ends[1], data, size) == (ssize_t)size && shutdown(ends[1], SHUT_WR) == 0);
    GThread *server = g_thread_new("server", drain, GINT_TO_POINTER(ends[1]));
    GSocket *socket = g_socket_new_from_fd(ends[0], NULL);
    TlLink *link = tl_link_new(socket, "server");
    g_object_unref(socket);

    g_autoptr(GByteArray) file = g_byte_array_new();
    g_autoptr(GError) error = NULL;
    TlBufferCopy copy = { .file = file };
    TlBufferClues clues = { NULL, RAM_ADDRESS, RANGE_SIZE };
    bool is_copied = tl_visit_run(&(TlProbeSnapshot){ kind }, link, &clues, &copy, &error);
    check_outcome(is_copied, &copy, error);
    g_thread_join(server);
    close(ends[1]);
}

void tl_target_run_gdb(const TlTarget *self G_GNUC_UNUSED, const uint8_t *data, size_t size)
{
    visit(TL_SERVER_GDB, data, size);
}

void tl_target_run_tcl(const TlTarget *self G_GNUC_UNUSED, const uint8_t *data, size_t size)
{
    visit(TL_SERVER_OPENOCD, data, size);
}

static bool read_input(void *server, uint64_t address, size_t size, GByteArray *out,
                       GCancellable *cancellable G_GNUC_UNUSED, GError **error)
{
    const TlHead *ram = server;
    uint64_t offset = address - RAM_ADDRESS;
    if (offset >= ram->size)
        return tl_probe_fail_to_read(error, address);
    g_byte_array_append(out, ram->data + offset, MIN(size, ram->size - offset));
    return true;
}

void tl_target_run_buffers(const TlTarget *self G_GNUC_UNUSED, const uint8_t *data, size_t size)
{
    static const TlServerClass input_server = { .read = read_input };
    TlProbeSnapshot request = { 0 };
    TlHead ram = { data, size };
    TlTargetReader reader;
    tl_target_reader_init(&reader, &request, &ram, &input_server);
    g_autoptr(GByteArray) file = g_byte_array_new();
    g_autoptr(GError) error = NULL;
    TlBufferCopy copy = { .file = file };
    bool is_copied = tl_buffer_search(&reader, &(TlBufferClues){ NULL, RAM_ADDRESS, MAX(size, 1) }, &copy, &error);
    check_outcome(is_copied, &copy, error);
    g_clear_error(&reader.failure);
}
