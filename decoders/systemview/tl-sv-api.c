#include "tl-sv-api.h"

#include "tl-kernel-api.h"

#include <string.h>

/* FreeRTOS 11 reports the kernel's calls to itself too, and most calls of these are such. */
static const char *const inner_functions[] = {
    "*List*",          "*TimeOut*",      "*nherit*",           "*Critical*",         "*Yield*",
    "*MutexHeldCount", "*Tick*",         "*SchedulerState",    "*CurrentTaskHandle", "*EventItemValue",
    "vTaskSuspendAll", "xTaskResumeAll", "xQueueGenericReset", "*Restricted",        "*NumberOfTasks",
};

/* Functions that programmers know by the macro that leads to them. */
static const struct {
    const char *function, *name, *name_for_locks;
} macros[] = {
    { "vQueueDelete", "vQueueDelete", "vSemaphoreDelete" },
    { "xQueueGenericSend", "xQueueGenericSend", "xSemaphoreGive" },
    { "xQueueGiveFromISR", "xSemaphoreGiveFromISR" },
    { "xQueueGiveMutexRecursive", "xSemaphoreGiveRecursive" },
    { "xQueueReceiveFromISR", "xQueueReceiveFromISR", "xSemaphoreTakeFromISR" },
    { "xQueueSemaphoreTake", "xSemaphoreTake" },
    { "xQueueTakeMutexRecursive", "xSemaphoreTakeRecursive" },
};

static TlApiStep find_freertos_step(const TlSvSystem *system, uint32_t code, const char *name, TlSvRole role)
{
    if (role == TL_SV_ROLE_SLEEP || role == TL_SV_ROLE_SLEEP_UNTIL)
        return TL_API_BLOCK;
    if (system->first_entry_code == 0 || code < system->first_entry_code)
        return TL_API_WHOLE;
    return g_str_has_suffix(name, "FromISR") ? TL_API_ENTRY : TL_API_ENTRY_MAY_BLOCK;
}

static TlApiCall find_freertos_call(const char *name, TlApiStep step)
{
    for (size_t i = 0; i < G_N_ELEMENTS(inner_functions); i++)
        if (g_pattern_match_simple(inner_functions[i], name))
            return (TlApiCall){ 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(macros); i++)
        if (strcmp(name, macros[i].function) == 0)
            return (TlApiCall){ macros[i].name, step, macros[i].name_for_locks };
    return (TlApiCall){ name, step };
}

TlApiCall tl_sv_api_find(const TlSvSystem *system, uint32_t code, const char *name, TlSvRole role, bool is_return)
{
    if (system->is_freertos)
        return find_freertos_call(name, is_return ? TL_API_RETURN : find_freertos_step(system, code, name, role));
    if (system->is_zephyr)
        return tl_zephyr_api_find_function(name, is_return);
    return (TlApiCall){ name, is_return ? TL_API_RETURN : TL_API_ENTRY };
}
