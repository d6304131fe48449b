#include "tl-application.h"

#include "tl-installation.h"
#include "tl-view-store.h"

#include <locale.h>
#include <signal.h>

int main(int argc, char **argv)
{
    tl_installation_set_up_locale();
    gtk_disable_setlocale();
    if (strcmp(localeconv()->decimal_point, ".") != 0) /* times have a point, so it must not also part thousands */
        setlocale(LC_NUMERIC, "C");
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size then fails a write, as a full disk does */

    g_autoptr(TlApplication) application = tl_application_new();
    int status = g_application_run(G_APPLICATION(application), argc, argv);
    tl_view_store_wait_for_all();
    return status;
}
