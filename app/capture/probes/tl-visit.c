#include "tl-visit.h"

#include <glib/gi18n.h>

bool tl_visit_run(TlProbeSnapshot *request, TlLink *link, const TlBufferClues *clues, TlBufferCopy *copy,
                  GError **error)
{
    const TlServerClass *server_class = request->server == TL_SERVER_GDB ? &tl_gdb_server : &tl_openocd_server;
    void *server = server_class->create(link);
    TlTargetReader reader;
    tl_target_reader_init(&reader, request, server, server_class);

    tl_probe_report(request, _("Halting the target"), -1);
    bool is_copied =
        server_class->halt(server, request->cancellable, error) && tl_buffer_search(&reader, clues, copy, error);
    request->target = server_class->leave(server, request->stays_halted, request->cancellable);
    g_clear_error(&reader.failure);
    return is_copied;
}
