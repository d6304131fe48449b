/* The call of FreeRTOS that each event stands for. The recorder's hooks lie below the API's macros, so where several
 * lead to one event, all are named. Creations are not: a static one looks like any other. */
#include "tl-percepio.h"

typedef struct {
    const char *event, *function;
} Row;

static const Row rows[] = {
    { "EVENTGROUP_CLEARBITS", "xEventGroupClearBits" },
    { "EVENTGROUP_CLEARBITS_FROMISR", "xEventGroupClearBitsFromISR" },
    { "EVENTGROUP_DELETE", "vEventGroupDelete" },
    { "EVENTGROUP_SETBITS", "xEventGroupSetBits" },
    { "EVENTGROUP_SETBITS_FROMISR", "xEventGroupSetBitsFromISR" },
    { "EVENTGROUP_SYNC", "xEventGroupSync" },
    { "EVENTGROUP_WAITBITS", "xEventGroupWaitBits" },
    { "MESSAGEBUFFER_DELETE", "vMessageBufferDelete" },
    { "MESSAGEBUFFER_RECEIVE", "xMessageBufferReceive" },
    { "MESSAGEBUFFER_RECEIVE_FROMISR", "xMessageBufferReceiveFromISR" },
    { "MESSAGEBUFFER_RESET", "xMessageBufferReset" },
    { "MESSAGEBUFFER_SEND", "xMessageBufferSend" },
    { "MESSAGEBUFFER_SEND_FROMISR", "xMessageBufferSendFromISR" },
    { "MUTEX_DELETE", "vSemaphoreDelete" },
    { "MUTEX_GIVE", "xSemaphoreGive" },
    { "MUTEX_GIVE_RECURSIVE", "xSemaphoreGiveRecursive" },
    { "MUTEX_PEEK", "xQueuePeek" },
    { "MUTEX_TAKE", "xSemaphoreTake" },
    { "MUTEX_TAKE_RECURSIVE", "xSemaphoreTakeRecursive" },
    { "QUEUE_DELETE", "vQueueDelete" },
    { "QUEUE_PEEK", "xQueuePeek" },
    { "QUEUE_RECEIVE", "xQueueReceive" },
    { "QUEUE_RECEIVE_FROMISR", "xQueueReceiveFromISR" },
    { "QUEUE_SEND", "xQueueSend" },
    { "QUEUE_SEND_FROMISR", "xQueueSendFromISR" },
    { "QUEUE_SEND_FRONT", "xQueueSendToFront/xQueueOverwrite" },
    { "QUEUE_SEND_FRONT_FROMISR", "xQueueSendToFrontFromISR/xQueueOverwriteFromISR" },
    { "SEMAPHORE_DELETE", "vSemaphoreDelete" },
    { "SEMAPHORE_GIVE", "xSemaphoreGive" },
    { "SEMAPHORE_GIVE_FROMISR", "xSemaphoreGiveFromISR" },
    { "SEMAPHORE_PEEK", "xQueuePeek" },
    { "SEMAPHORE_TAKE", "xSemaphoreTake" },
    { "SEMAPHORE_TAKE_FROMISR", "xSemaphoreTakeFromISR" },
    { "STREAMBUFFER_DELETE", "vStreamBufferDelete" },
    { "STREAMBUFFER_RECEIVE", "xStreamBufferReceive" },
    { "STREAMBUFFER_RECEIVE_FROMISR", "xStreamBufferReceiveFromISR" },
    { "STREAMBUFFER_RESET", "xStreamBufferReset" },
    { "STREAMBUFFER_SEND", "xStreamBufferSend" },
    { "STREAMBUFFER_SEND_FROMISR", "xStreamBufferSendFromISR" },
    { "TASK_DELAY", "vTaskDelay" },
    { "TASK_DELAY_UNTIL", "vTaskDelayUntil" },
    { "TASK_DELETE", "vTaskDelete" },
    { "TASK_NOTIFY", "xTaskNotify/xTaskNotifyGive" },
    { "TASK_NOTIFY_FROMISR", "xTaskNotifyFromISR" },
    { "TASK_NOTIFY_GIVE_FROMISR", "vTaskNotifyGiveFromISR" },
    { "TASK_NOTIFY_TAKE", "ulTaskNotifyTake" },
    { "TASK_NOTIFY_WAIT", "xTaskNotifyWait" },
    { "TASK_PRIORITY", "vTaskPrioritySet" },
    { "TASK_RESUME", "vTaskResume" },
    { "TASK_RESUME_FROMISR", "xTaskResumeFromISR" },
    { "TASK_SUSPEND", "vTaskSuspend" },
    { "TIMER_CHANGEPERIOD", "xTimerChangePeriod" },
    { "TIMER_CHANGEPERIOD_FROMISR", "xTimerChangePeriodFromISR" },
    { "TIMER_DELETE", "xTimerDelete" },
    { "TIMER_PENDFUNCCALL", "xTimerPendFunctionCall" },
    { "TIMER_PENDFUNCCALL_FROMISR", "xTimerPendFunctionCallFromISR" },
    { "TIMER_RESET", "xTimerReset" },
    { "TIMER_RESET_FROMISR", "xTimerResetFromISR" },
    { "TIMER_START", "xTimerStart" },
    { "TIMER_START_FROMISR", "xTimerStartFromISR" },
    { "TIMER_STOP", "xTimerStop" },
    { "TIMER_STOP_FROMISR", "xTimerStopFromISR" },
    { NULL },
};

static const Row merged_rows[] = {
    { "TASK_NOTIFY_FROMISR", "xTaskNotifyFromISR/vTaskNotifyGiveFromISR" },
    { "TASK_NOTIFY_WAIT", "xTaskNotifyWait/ulTaskNotifyTake" },
    { NULL },
};

static const char *find_function(const Row *table, const char *event)
{
    while (table->event != NULL && strcmp(table->event, event) != 0)
        table++;
    return table->function;
}

TlApiCall tl_percepio_find_freertos_call(const char *name, bool merges_notifications)
{
    g_autoptr(GString) stem = g_string_new(name);
    g_string_replace(stem, "FROM_ISR", "FROMISR", 1);
    TlApiStep step = g_str_has_prefix(name, "TASK_DELAY") ? TL_API_BLOCK : TL_API_WHOLE;
    if (g_string_replace(stem, "_BLOCK", "", 1) > 0)
        step = TL_API_BLOCK;
    else if (g_string_replace(stem, "_FAILED", "", 1) > 0)
        step = TL_API_FAILURE;
    const char *function = merges_notifications ? find_function(merged_rows, stem->str) : NULL;
    function = function != NULL ? function : find_function(rows, stem->str);
    return (TlApiCall){ function, function != NULL ? step : TL_API_WHOLE };
}
