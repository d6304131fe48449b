#include "tl-application.h"

#include "tl-installation.h"

#include <signal.h>

int main(int argc, char **argv)
{
    tl_installation_set_up_locale();
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size then fails a write, as a full disk does */

    g_autoptr(TlApplication) application = tl_application_new();
    return g_application_run(G_APPLICATION(application), argc, argv);
}
