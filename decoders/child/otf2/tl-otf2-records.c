#include "tl-otf2-records.h"

/* libotf2 wants a function of its own type for each record, so the table is expanded twice: into those functions, and
 * into the calls that register them. A row’s macro is named for its number of fields. */

#define COMMON_PARAMETERS                                                                                              \
    OTF2_LocationRef location G_GNUC_UNUSED, OTF2_TimeStamp ticks, uint64_t position G_GNUC_UNUSED, void *sink,        \
        OTF2_AttributeList *attributes
#define LIST(...) __VA_ARGS__

#define RECORD0(n, act, l, f) RECORD(n, act, l, f, (0), COMMON_PARAMETERS)
#define RECORD1(n, act, l, f, A) RECORD(n, act, l, f, (a), COMMON_PARAMETERS, A a)
#define RECORD2(n, act, l, f, A, B) RECORD(n, act, l, f, (a, b), COMMON_PARAMETERS, A a, B b)
#define RECORD3(n, act, l, f, A, B, C) RECORD(n, act, l, f, (a, b, c), COMMON_PARAMETERS, A a, B b, C c)
#define RECORD4(n, act, l, f, A, B, C, D) RECORD(n, act, l, f, (a, b, c, d), COMMON_PARAMETERS, A a, B b, C c, D d)
#define RECORD5(n, act, l, f, A, B, C, D, E)                                                                           \
    RECORD(n, act, l, f, (a, b, c, d, e), COMMON_PARAMETERS, A a, B b, C c, D d, E e)
#define RECORD6(n, act, l, f, A, B, C, D, E, G)                                                                        \
    RECORD(n, act, l, f, (a, b, c, d, e, g), COMMON_PARAMETERS, A a, B b, C c, D d, E e, G g)

#define RECORD(name, action, letters, field_names, values, ...)                                                        \
    static OTF2_CallbackCode on_##name(__VA_ARGS__)                                                                    \
    {                                                                                                                  \
        static const TlOtf2Record record = { #name, TL_OTF2_##action, letters, field_names };                          \
        tl_otf2_sink_add(sink, &record, ticks, attributes, (const uint64_t[]){ LIST values });                         \
        return OTF2_CALLBACK_SUCCESS;                                                                                  \
    }
#include "tl-otf2-records.inc"

/* clang-format off */
RECORD(ProgramBegin, OTHER, "su", "program arguments", (program, n_arguments), COMMON_PARAMETERS,
       OTF2_StringRef program, uint32_t n_arguments, const OTF2_StringRef *arguments G_GNUC_UNUSED)
/* clang-format on */
#undef RECORD

static OTF2_CallbackCode on_Metric(COMMON_PARAMETERS, OTF2_MetricRef metric, uint8_t n_values, const OTF2_Type *types,
                                   const OTF2_MetricValue *values)
{
    tl_otf2_sink_add_metric(sink, ticks, attributes, metric, n_values, types, values);
    return OTF2_CALLBACK_SUCCESS;
}

OTF2_EvtReaderCallbacks *tl_otf2_records_new_callbacks(void)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(callbacks, on_ProgramBegin);
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_Metric);
#define RECORD(name, ...) OTF2_EvtReaderCallbacks_Set##name##Callback(callbacks, on_##name);
#include "tl-otf2-records.inc"
    return callbacks;
}
