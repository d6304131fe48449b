/* The command "render". */
#include "tl-command.h"

#include "tl-picture.h"

#include <glib/gi18n.h>
#include <string.h>

enum {
    DEFAULT_WIDTH = 1600,
    LEAST_WIDTH = 320,
};

typedef struct {
    char *path, *format_name, *theme;
    int width;
    TlPictureFormat format;
} Request;

static void request_clear(Request *self)
{
    g_free(self->path);
    g_free(self->format_name);
    g_free(self->theme);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool check_request(Request *self, GError **error)
{
    if (self->path == NULL)
        return tl_usage_error(error, _("Name the picture with -o."));
    const char *name = self->format_name != NULL      ? self->format_name
                       : strcmp(self->path, "-") == 0 ? "png"
                                                      : self->path;
    if (!tl_picture_format_from_name(name, &self->format))
        return tl_usage_error(error, _("A picture is png, svg or pdf; “%s” is none of them."), name);
    if (self->width < LEAST_WIDTH || self->width > TL_PICTURE_MAX_SIDE)
        return tl_usage_error(error, _("The width must be from %d to %d."), LEAST_WIDTH, TL_PICTURE_MAX_SIDE);
    if (self->theme != NULL && strcmp(self->theme, "light") != 0 && strcmp(self->theme, "dark") != 0)
        return tl_usage_error(error, _("The theme is light or dark."));
    return true;
}

static GBytes *draw(const TlCommand *command, const Request *request, GError **error)
{
    TlLook look = { "Cantarell,Sans", TL_DEFAULT_FONT_SIZE_PX, .dark = g_strcmp0(request->theme, "dark") == 0 };
    g_autoptr(TlPainter) painter = tl_painter_new(&look);
    g_autoptr(TlLayout) layout = tl_layout_new(command->snapshot, &(TlLayoutOptions){ .only = command->query->tasks });
    TlScene scene = { command->snapshot, layout, tl_viewport_whole(command->query->range), .width = request->width };
    if (command->from != NULL || command->to != NULL)
        scene.viewport = tl_viewport_around(command->query->range, 0);

    int64_t height = tl_painter_measure_full_height(painter, &scene);
    if (height > TL_PICTURE_MAX_SIDE)
        tl_print_notice(_("warning: The picture holds only the lanes that fit %d pixels. Choose lanes with --task."),
                        TL_PICTURE_MAX_SIDE);
    scene.height = (int)MIN(height, TL_PICTURE_MAX_SIDE);
    return tl_picture_encode(painter, &scene, request->format, error);
}

bool tl_command_render(TlCommand *command, GError **error)
{
    g_auto(Request) request = { .width = DEFAULT_WIDTH };
    const GOptionEntry entries[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &request.path, N_("The picture to write: .png, .svg or .pdf"),
          N_("OUT") },
        { "output-format", 0, 0, G_OPTION_ARG_STRING, &request.format_name,
          N_("png, svg or pdf, whatever the name says"), N_("NAME") },
        { "width", 0, 0, G_OPTION_ARG_INT, &request.width, N_("In pixels; 1600 by default"), N_("N") },
        { "theme", 0, 0, G_OPTION_ARG_STRING, &request.theme, N_("light (the default) or dark"), N_("NAME") },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error) || !check_request(&request, error) ||
        !tl_command_load(command, error))
        return false;
    g_autoptr(GBytes) picture = draw(command, &request, error);
    if (picture == NULL)
        return false;

    size_t size;
    const char *data = g_bytes_get_data(picture, &size);
    return tl_command_write_file(command, request.path, data, size, error);
}
