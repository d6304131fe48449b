#include "tl-application.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <signal.h>

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    bindtextdomain(GETTEXT_PACKAGE, TL_LOCALE_DIR);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size then fails a write, as a full disk does */

    g_autoptr(TlApplication) application = tl_application_new();
    return g_application_run(G_APPLICATION(application), argc, argv);
}
