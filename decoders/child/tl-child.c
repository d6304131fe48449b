#include "tl-child.h"

#include "tl-installation.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <unistd.h>

#define PROGRAM "tracelane-reader"

enum {
    DEFAULT_PATIENCE_MS = 20000,
    TICK_MS = 50,
    PIPE_SIZE = 1 << 20,
    READ_SIZE = 128 << 10,
    BUFFER_SIZE = TL_FRAME_HEADER_SIZE + TL_FRAME_MAX_PAYLOAD + READ_SIZE,
};

typedef enum {
    GOING,
    DONE,
    FAILED, /* with an error */
    ENDED,  /* the pipe closed before DONE */
    SILENT,
    GARBLED,
} Outcome;

enum {
    FRAMES_FD,
    STDERR_FD,
    CANCEL_FD,
    N_FDS,
};

typedef struct {
    const TlChild *child;
    TlDecoding *decoding;
    GPollFD fds[N_FDS];
    uint8_t *buffer;
    size_t n_buffered;
    bool is_greeted;
    double fraction;
    int64_t silence_us;
} Session;

/* Starting the program */

static char *find_program(void)
{
    const char *chosen = g_getenv("TRACELANE_READER");
    return chosen != NULL && chosen[0] != '\0'
               ? g_strdup(chosen)
               : tl_installation_find("decoders/child/" PROGRAM, TL_LIBEXEC_DIR "/" PROGRAM);
}

static GSubprocess *spawn(const TlChild *self, GError **error)
{
    g_autofree char *program = find_program();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, program, self->mode, NULL);
    g_strv_builder_addv(builder, (const char **)self->arguments);
    g_auto(GStrv) words = g_strv_builder_end(builder);

    g_autoptr(GError) failure = NULL;
    GSubprocess *process = g_subprocess_newv((const char *const *)words,
                                             G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE, &failure);
    if (process == NULL)
        tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                  _("The reader program could not be started: %s. Check that Tracelane is installed completely."),
                  failure->message);
    return process;
}

/* Listening to it */

static Outcome take_frame(Session *self, unsigned type, TlCursor *payload, GError **error)
{
    if (!self->is_greeted) {
        self->is_greeted = type == TL_FRAME_HELLO && strcmp(tl_frame_read_text(payload), TL_FRAME_GREETING) == 0;
        return self->is_greeted ? GOING : GARBLED;
    }
    if (type >= TL_FRAME_FIRST_OF_MODE) {
        if (self->child->receive(self->child->data, type, payload, error))
            return GOING;
        return *error != NULL ? FAILED : GARBLED;
    }
    if (type == TL_FRAME_PROGRESS && payload->size == 4) {
        uint32_t part = tl_cursor_read_uint(payload, 4);
        self->fraction = part <= TL_FRAME_WHOLE ? (double)part / TL_FRAME_WHOLE : -1;
        return GOING;
    }
    if (type == TL_FRAME_NO_MODE && payload->size == 0) {
        tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                  _("This trace needs %s, and Tracelane was built without it. Install that library and build Tracelane "
                    "again."),
                  self->child->library);
        return FAILED;
    }
    return type == TL_FRAME_DONE && payload->size == 0 ? DONE : GARBLED;
}

static Outcome read_frames(Session *self, GError **error)
{
    ssize_t n_read = read(self->fds[FRAMES_FD].fd, self->buffer + self->n_buffered, READ_SIZE);
    if (n_read <= 0)
        return n_read < 0 && (errno == EINTR || errno == EAGAIN) ? GOING : ENDED;

    TlCursor bytes = { self->buffer, self->n_buffered + n_read };
    TlCursor payload;
    unsigned type;
    while (tl_frame_take(&bytes, &type, &payload)) {
        self->silence_us = 0;
        Outcome outcome = take_frame(self, type, &payload, error);
        if (outcome != GOING)
            return outcome;
    }
    self->n_buffered = tl_cursor_get_remaining(&bytes);
    memmove(self->buffer, self->buffer + bytes.offset, self->n_buffered);
    return payload.size <= TL_FRAME_MAX_PAYLOAD ? GOING : GARBLED;
}

/* It has to be read, or the program would block. G_MESSAGES_DEBUG=all shows it. */
static void read_stderr(Session *self)
{
    char text[4096];
    ssize_t n_read = read(self->fds[STDERR_FD].fd, text, sizeof text - 1);
    if (n_read > 0) {
        text[n_read] = '\0';
        g_autofree char *escaped = g_strescape(text, NULL);
        g_debug(PROGRAM ": %s", escaped);
    } else if (n_read == 0 || (errno != EINTR && errno != EAGAIN)) {
        self->fds[STDERR_FD].fd = -1;
    }
}

static Outcome listen_once(Session *self, GError **error)
{
    int64_t start_us = g_get_monotonic_time();
    bool has_news = g_poll(self->fds, N_FDS, TICK_MS) > 0;
    if (has_news && self->fds[STDERR_FD].revents != 0)
        read_stderr(self);

    /* A tick that took far too long means that we were suspended, and the program probably with us. */
    self->silence_us += MIN(g_get_monotonic_time() - start_us, TICK_MS * 2000);
    Outcome outcome = has_news && self->fds[FRAMES_FD].revents != 0 ? read_frames(self, error) : GOING;
    if (outcome != GOING)
        return outcome;
    if (!tl_decoding_keep_going(self->decoding, self->fraction, error))
        return FAILED;
    int patience_ms = self->child->patience_ms > 0 ? self->child->patience_ms : DEFAULT_PATIENCE_MS;
    return self->silence_us / 1000 < patience_ms ? GOING : SILENT;
}

static GPollFD watch(GInputStream *pipe)
{
    return (GPollFD){ .fd = g_unix_input_stream_get_fd(G_UNIX_INPUT_STREAM(pipe)), .events = G_IO_IN };
}

static Outcome listen_to(const TlChild *child, GSubprocess *process, TlDecoding *decoding, GError **error)
{
    g_autofree uint8_t *buffer = g_malloc(BUFFER_SIZE);
    Session session = { .child = child, .decoding = decoding, .buffer = buffer, .fraction = -1 };
    session.fds[FRAMES_FD] = watch(g_subprocess_get_stdout_pipe(process));
    session.fds[STDERR_FD] = watch(g_subprocess_get_stderr_pipe(process));
    session.fds[CANCEL_FD].fd = -1;
    bool can_cancel = g_cancellable_make_pollfd(decoding->cancellable, &session.fds[CANCEL_FD]);
    fcntl(session.fds[FRAMES_FD].fd, F_SETPIPE_SZ, PIPE_SIZE); /* fewer switches between the two; it may fail */

    Outcome outcome = GOING;
    while (outcome == GOING)
        outcome = listen_once(&session, error);
    if (can_cancel)
        g_cancellable_release_fd(decoding->cancellable);
    return outcome;
}

static char *dup_cause(const TlChild *self, GSubprocess *process, Outcome outcome, GCancellable *cancellable)
{
    if (outcome == SILENT)
        return g_strdup_printf(_("The program that reads with %s stopped answering, and was ended."), self->library);
    if (outcome == GARBLED || !g_subprocess_wait(process, cancellable, NULL))
        return g_strdup_printf(_("The program that reads with %s sent data that makes no sense, and was ended."),
                               self->library);
    if (g_subprocess_get_if_signaled(process))
        return g_strdup_printf(_("The program that reads with %s died of signal %d (%s)."), self->library,
                               g_subprocess_get_term_sig(process), g_strsignal(g_subprocess_get_term_sig(process)));
    return g_strdup_printf(_("The program that reads with %s ended early, with status %d."), self->library,
                           g_subprocess_get_exit_status(process));
}

bool tl_child_run(const TlChild *self, TlDecoding *decoding, GError **error)
{
    g_autoptr(GSubprocess) process = spawn(self, error);
    if (process == NULL)
        return false;
    g_autoptr(GError) failure = NULL;
    Outcome outcome = listen_to(self, process, decoding, &failure);
    g_subprocess_force_exit(process); /* a program that is already exiting keeps its own status */
    /* Its library does not tell damage from a failed read. */
    if (outcome != DONE || tl_builder_get_doubt(decoding->builder, TL_DOUBT_OMISSION) != NULL)
        tl_inputs_note_mishap();
    if (outcome == FAILED)
        g_propagate_error(error, g_steal_pointer(&failure));
    if (outcome == FAILED || outcome == DONE)
        return outcome == DONE;

    g_autofree char *cause = dup_cause(self, process, outcome, decoding->cancellable);
    if (g_cancellable_set_error_if_cancelled(decoding->cancellable, error))
        return false;
    if (tl_builder_get_n_events(decoding->builder) == 0)
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("%s No event had been read. The trace may be damaged; copy or record it again."), cause);
    g_autofree char *message = g_strdup_printf(_("%s This is only the first part of the trace."), cause);
    tl_builder_doubt(decoding->builder, TL_DOUBT_OMISSION, TL_NOWHERE, message);
    return true;
}
