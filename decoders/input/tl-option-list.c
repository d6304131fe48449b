#include "tl-option-list.h"

#include "tl-btf.h"
#include "tl-linux.h"
#include "tl-registry.h"
#include "tl-vads.h"

#include <glib/gi18n.h>
#include <string.h>

#define MAX_NUMBER UINT64_C(1000000000000)

static const TlOptionInfo options[] = {
    { "input-format", TL_OPTION_CHOICE, N_("NAME"), N_("Read the file as this format, whatever it looks like"),
      N_("Choose the Format…"), N_("Format"), tl_registry_dup_names },
    { "frequency", TL_OPTION_NUMBER, N_("HZ"), N_("The frequency of the timestamp timer, for a file that lacks it"),
      N_("Set the Clock…"), N_("Timer frequency in Hz") },
    { "tick-us", TL_OPTION_NUMBER, N_("N"), N_("The length of a tick in microseconds, for a file that lacks it"),
      N_("Set the Tick…"), N_("Tick length in microseconds") },
    { "time-scale", TL_OPTION_CHOICE, N_("UNIT"),
      N_("The unit of the times, for a file that lacks it: ps, ns, us, ms or s"), N_("Set the Time Scale…"),
      N_("Time scale"), tl_btf_scale_dup_words },
    { "raw-clocks", TL_OPTION_FLAG, NULL, N_("Keep the recorded times of processes whose clocks disagree"),
      N_("Show the Raw Clocks"), .opposite = "align-clocks" },
    { "align-clocks", TL_OPTION_FLAG, NULL, N_("Align the processes’ clocks even without proof that they disagree"),
      N_("Align the Clocks"), .opposite = "raw-clocks" },
    { "siblings", TL_OPTION_FLAG, NULL, N_("Read the other processes’ files in the same folder too"),
      N_("Open All Ranks") },
    { "alone", TL_OPTION_FLAG, NULL, N_("Read only the named file, not the other parts of its capture"),
      N_("Open This File Alone") },
    { "member", TL_OPTION_MEMBER, N_("NAME"), N_("The trace to read, in an archive that holds several"),
      N_("Choose the Trace…"), N_("Trace in the archive") },
    { "layout", TL_OPTION_CHOICE, N_("NAME"), N_("The size and byte order of a record, in place of the detected ones"),
      N_("Choose the Layout…"), N_("Record layout"), tl_vads_dup_layout_names },
    { "machine", TL_OPTION_CHOICE, N_("NAME"), N_("The processor of a Linux trace that only numbers its system calls"),
      N_("Choose the Processor…"), N_("Processor"), tl_linux_dup_machine_names },
    { "elf", TL_OPTION_FILE, N_("FILE"), N_("Name addresses by the symbols of this firmware or program"),
      N_("Choose the ELF File…"), N_("Firmware or Program with Symbols") },
    { "descriptions", TL_OPTION_FILE, N_("FILE"), N_("Name calls by this description file, or by those in this folder"),
      N_("Choose the Description File…"), N_("Description of the Calls") },
    { "plot", TL_OPTION_LIST, N_("EVENT.FIELD"),
      N_("Plot this numeric field of an event as a counter; may be repeated") },
    { NULL },
};

const TlOptionInfo *tl_option_list(void)
{
    return options;
}

const TlOptionInfo *tl_option_find(const char *name)
{
    for (const TlOptionInfo *option = options; option->name != NULL; option++)
        if (strcmp(option->name, name) == 0)
            return option;
    g_error("There is no option named %s", name);
}

static bool check_value(const TlOptionInfo *option, const char *value, GError **error)
{
    if (option->kind == TL_OPTION_NUMBER && !g_ascii_string_to_unsigned(value, 10, 1, MAX_NUMBER, NULL, NULL)) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    _("“%s” is not a whole number from 1 to 1000000000000."), value);
        return false;
    }
    if (option->kind != TL_OPTION_CHOICE)
        return true;

    g_auto(GStrv) choices = option->dup_choices();
    if (g_strv_contains((const char *const *)choices, value))
        return true;
    g_autofree char *list = g_strjoinv(", ", choices);
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, _("“%s” is not one of: %s."), value, list);
    return false;
}

bool tl_options_set(TlOptions *self, const char *name, const char *value, GError **error)
{
    const TlOptionInfo *option = tl_option_find(name);
    if (value != NULL && !check_value(option, value, error))
        return false;
    tl_options_store(self, name, value);
    if (value != NULL && option->opposite != NULL)
        tl_options_store(self, option->opposite, NULL);
    return true;
}
