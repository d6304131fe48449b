#include "tl-installation.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <stdbool.h>
#include <sys/stat.h>

/* A file of another owner is passed over: a program may lie under a folder that all can write to. */
static bool is_own(const char *path)
{
    struct stat own;
    struct stat status;
    return stat("/proc/self/exe", &own) == 0 && stat(path, &status) == 0 && status.st_uid == own.st_uid;
}

char *tl_installation_find(const char *built, const char *installed)
{
    g_autofree char *folder = g_file_read_link("/proc/self/exe", NULL);
    for (char *slash; folder != NULL && (slash = strrchr(folder, '/')) != NULL;) {
        *slash = '\0';
        g_autofree char *mark = g_strconcat(folder, "/meson-info", NULL);
        g_autofree char *path = g_strconcat(folder, "/", built, NULL);
        if (is_own(mark) && is_own(path))
            return g_steal_pointer(&path);
    }
    return g_strdup(installed);
}

void tl_installation_set_up_locale(void)
{
    g_autofree char *folder = tl_installation_find("po", TL_LOCALE_DIR);
    setlocale(LC_ALL, "");
    bindtextdomain(GETTEXT_PACKAGE, folder);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
}
