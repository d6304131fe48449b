#include "tl-classic-codes.h"

const TlClassicClassInfo tl_classic_classes[TL_CLASSIC_NO_CLASS] = {
    [TL_CLASSIC_QUEUE] = { "QUEUE_", "queue", "Queue", TL_ENTITY_QUEUE },
    [TL_CLASSIC_SEMAPHORE] = { "SEMAPHORE_", "semaphore", "Semaphore", TL_ENTITY_SEMAPHORE },
    [TL_CLASSIC_MUTEX] = { "MUTEX_", "mutex", "Mutex", TL_ENTITY_MUTEX },
    [TL_CLASSIC_TASK] = { "TASK_", "task", NULL, TL_ENTITY_TASK },
    [TL_CLASSIC_INTERRUPT] = { "ISR_", "interrupt", NULL, TL_ENTITY_INTERRUPT },
    [TL_CLASSIC_TIMER] = { "TIMER_", "timer", "Timer", TL_ENTITY_OBJECT },
    [TL_CLASSIC_EVENT_GROUP] = { "EVENTGROUP_", "group", "Event group", TL_ENTITY_OBJECT },
    [TL_CLASSIC_STREAM_BUFFER] = { "STREAMBUFFER_", "stream_buffer", "Stream buffer", TL_ENTITY_QUEUE },
    [TL_CLASSIC_MESSAGE_BUFFER] = { "MESSAGEBUFFER_", "message_buffer", "Message buffer", TL_ENTITY_QUEUE },
};

/* A letter for each class, in their order; the last is for an event without a handle. */
static const char class_letters[] = "qsmtiTgbB-";

/* A run of codes, one for each letter. The class goes before the name. */
typedef struct {
    size_t code;
    const char *classes, *name;
    TlEventKind kind;
    TlRole role;
    const char *value;
} Row;

static const Row rows[] = {
    { 0x02, "t", "READY", TL_EVENT_WAKE, TL_ROLE_READY },
    { 0x03, "-", "NEW_TIME", TL_EVENT_TICK, TL_ROLE_OS_TICK, "tick" },
    { 0x04, "i", "BEGIN", TL_EVENT_INTERRUPT_ENTER, TL_ROLE_ISR_BEGIN },
    { 0x05, "i", "RESUME", TL_EVENT_INTERRUPT_LEAVE, TL_ROLE_ISR_RESUME },
    { 0x06, "t", "SWITCH_BEGIN", TL_EVENT_SWITCH, TL_ROLE_SWITCH },
    { 0x07, "t", "SWITCH_RESUME", TL_EVENT_SWITCH, TL_ROLE_SWITCH },
    { 0x18, "qsm", "CREATE", TL_EVENT_OBJECT_CREATE },
    { 0x1B, "t", "CREATE", TL_EVENT_TASK_CREATE, TL_ROLE_CREATE },
    { 0x1C, "bB", "CREATE", TL_EVENT_OBJECT_CREATE },
    { 0x20, "qsmbB", "SEND", TL_EVENT_GIVE },
    { 0x25, "q", "SEND_FRONT", TL_EVENT_GIVE },
    { 0x28, "qsmbB", "RECEIVE", TL_EVENT_TAKE },
    { 0x30, "qsmbB", "SEND_FROMISR", TL_EVENT_GIVE },
    { 0x35, "q", "SEND_FRONT_FROMISR", TL_EVENT_GIVE },
    { 0x38, "qsmbB", "RECEIVE_FROMISR", TL_EVENT_TAKE },
    { 0x40, "qsmtbB", "CREATE_FAILED" },
    { 0x48, "q", "SEND_FAILED", TL_EVENT_WAIT_FAILED },
    { 0x49, "sm", "SEND_FAILED" },
    { 0x4B, "bB", "SEND_FAILED", TL_EVENT_WAIT_FAILED },
    { 0x4D, "q", "SEND_FRONT_FAILED", TL_EVENT_WAIT_FAILED },
    { 0x50, "qsmbB", "RECEIVE_FAILED", TL_EVENT_WAIT_FAILED },
    { 0x58, "q", "SEND_FROMISR_FAILED", TL_EVENT_WAIT_FAILED },
    { 0x59, "sm", "SEND_FROMISR_FAILED" },
    { 0x5B, "bB", "SEND_FROMISR_FAILED", TL_EVENT_WAIT_FAILED },
    { 0x5D, "q", "SEND_FRONT_FROMISR_FAILED", TL_EVENT_WAIT_FAILED },
    { 0x60, "qsmbB", "RECEIVE_FROMISR_FAILED", TL_EVENT_WAIT_FAILED },
    { 0x68, "qsmbB---", "RECEIVE_BLOCK", TL_EVENT_WAIT, TL_ROLE_WAIT },
    { 0x70, "qsmbB", "SEND_BLOCK", TL_EVENT_WAIT, TL_ROLE_WAIT },
    { 0x75, "q--", "SEND_FRONT_BLOCK", TL_EVENT_WAIT, TL_ROLE_WAIT },
    { 0x78, "qsm", "PEEK" },
    { 0x80, "qsm", "DELETE", TL_EVENT_OBJECT_DELETE },
    { 0x83, "t", "DELETE", TL_EVENT_TASK_END, TL_ROLE_DELETE },
    { 0x84, "bB", "DELETE", TL_EVENT_OBJECT_DELETE },
    { 0x88, "-", "TASK_DELAY_UNTIL", TL_EVENT_WAIT, TL_ROLE_SLEEP_UNTIL, "wake_tick" },
    { 0x89, "-", "TASK_DELAY", TL_EVENT_WAIT, TL_ROLE_SLEEP, "ticks" },
    { 0x8A, "t", "SUSPEND", TL_EVENT_SUSPEND, TL_ROLE_SUSPEND },
    { 0x8B, "t", "RESUME" },
    { 0x8C, "t", "RESUME_FROMISR" },
    { 0x8D, "t", "PRIORITY", TL_EVENT_PRIORITY, TL_ROLE_PRIORITY, "priority" },
    { 0x8E, "t", "PRIO_INHERIT", TL_EVENT_PRIORITY, TL_ROLE_PRIORITY, "priority" },
    { 0x8F, "t", "PRIO_DISINHERIT", TL_EVENT_PRIORITY, TL_ROLE_PRIORITY, "priority" },
    { 0x90, "-", "TIMER_PENDFUNCCALL" },
    { 0x91, "-", "TIMER_PENDFUNCCALL_FROMISR" },
    { 0x92, "-", "TIMER_PENDFUNCCALL_FAILED" },
    { 0x93, "-", "TIMER_PENDFUNCCALL_FROMISR_FAILED" },
    { 0x94, "-", "MALLOC", TL_EVENT_ALLOCATE, .value = "bytes" },
    { 0x96, "-", "FREE", TL_EVENT_FREE, .value = "bytes" },
    { 0x98, "----------------", "USER_EVENT", TL_EVENT_MESSAGE, TL_ROLE_MESSAGE },
    { 0xAC, "-", "LOWPOWER_BEGIN" },
    { 0xAD, "-", "LOWPOWER_END" },
    { 0xB0, "T", "CREATE", TL_EVENT_OBJECT_CREATE },
    { 0xB1, "T", "START", .value = "value" },
    { 0xB2, "T", "RESET", .value = "value" },
    { 0xB3, "T", "STOP" },
    { 0xB4, "T", "CHANGEPERIOD", .value = "period" },
    { 0xB5, "T", "DELETE", TL_EVENT_OBJECT_DELETE },
    { 0xB6, "T", "START_FROMISR", .value = "value" },
    { 0xB7, "T", "RESET_FROMISR", .value = "value" },
    { 0xB8, "T", "STOP_FROMISR" },
    { 0xB9, "T", "CREATE_FAILED" },
    { 0xBA, "T", "START_FAILED", .value = "value" },
    { 0xBB, "T", "RESET_FAILED", .value = "value" },
    { 0xBC, "T", "STOP_FAILED" },
    { 0xBD, "T", "CHANGEPERIOD_FAILED", .value = "period" },
    { 0xBE, "T", "DELETE_FAILED" },
    { 0xBF, "T", "START_FROMISR_FAILED", .value = "value" },
    { 0xC0, "T", "RESET_FROMISR_FAILED", .value = "value" },
    { 0xC1, "T", "STOP_FROMISR_FAILED" },
    { 0xC2, "g", "CREATE", TL_EVENT_OBJECT_CREATE },
    { 0xC3, "g", "CREATE_FAILED" },
    { 0xC4, "g", "SYNC_BLOCK", TL_EVENT_WAIT, TL_ROLE_WAIT, "bits" },
    { 0xC5, "g", "SYNC", .value = "bits" },
    { 0xC6, "g", "WAITBITS_BLOCK", TL_EVENT_WAIT, TL_ROLE_WAIT, "bits" },
    { 0xC7, "g", "WAITBITS", .value = "bits" },
    { 0xC8, "g", "CLEARBITS", .value = "bits" },
    { 0xC9, "g", "CLEARBITS_FROMISR", .value = "bits" },
    { 0xCA, "g", "SETBITS", .value = "bits" },
    { 0xCB, "g", "DELETE", TL_EVENT_OBJECT_DELETE },
    { 0xCC, "g", "SYNC_FAILED", TL_EVENT_WAIT_FAILED, .value = "bits" },
    { 0xCD, "g", "WAITBITS_FAILED", TL_EVENT_WAIT_FAILED, .value = "bits" },
    { 0xCE, "g", "SETBITS_FROMISR", .value = "bits" },
    { 0xCF, "g", "SETBITS_FROMISR_FAILED", .value = "bits" },
    { 0xD0, "-", "IFE_NEXT" },
    { 0xD1, "-", "IFE_DIRECT" },
    { 0xD2, "t", "NOTIFY", .role = TL_ROLE_NOTIFY },
    { 0xD3, "t", "NOTIFY_TAKE", .value = "timeout" },
    { 0xD4, "t", "NOTIFY_TAKE_BLOCK", TL_EVENT_WAIT, TL_ROLE_WAIT, "timeout" },
    { 0xD5, "t", "NOTIFY_TAKE_FAILED", TL_EVENT_WAIT_FAILED, .value = "timeout" },
    { 0xD6, "t", "NOTIFY_WAIT", .value = "timeout" },
    { 0xD7, "t", "NOTIFY_WAIT_BLOCK", TL_EVENT_WAIT, TL_ROLE_WAIT, "timeout" },
    { 0xD8, "t", "NOTIFY_WAIT_FAILED", TL_EVENT_WAIT_FAILED, .value = "timeout" },
    { 0xD9, "t", "NOTIFY_FROM_ISR", .role = TL_ROLE_NOTIFY },
    { 0xDA, "t", "NOTIFY_GIVE_FROM_ISR", .role = TL_ROLE_NOTIFY },
    { 0xDB, "T", "EXPIRED" },
    { 0xDC, "qsm", "PEEK_BLOCK", TL_EVENT_WAIT, TL_ROLE_WAIT },
    { 0xDF, "qsm", "PEEK_FAILED", TL_EVENT_WAIT_FAILED },
    { 0xE2, "bB", "RESET" },
    { 0xE8, "-", "MALLOC_FAILED", TL_EVENT_ALLOCATION_FAILED, .value = "bytes" },
    { 0xEA, "t", "UNUSED_STACK", TL_EVENT_STACK_LEFT, TL_ROLE_STACK_LEFT, "unused" },
};

static void fill_code(TlClassicCode *code, const Row *row, TlClassicClass class)
{
    *code = (TlClassicCode){ "", class, row->kind, row->role, { row->value, TL_FIELD_UNSIGNED } };
    if (g_strcmp0(row->value, "bits") == 0)
        code->value.format = TL_FIELD_HEX;
    else if (g_strcmp0(row->value, "timeout") == 0)
        code->value.format = TL_FIELD_SIGNED;

    /* The kernel makes locks of queues, but programmers give and take them. */
    g_autoptr(GString) name = g_string_new(class != TL_CLASSIC_NO_CLASS ? tl_classic_classes[class].prefix : "");
    g_string_append(name, row->name);
    if (class == TL_CLASSIC_SEMAPHORE || class == TL_CLASSIC_MUTEX) {
        g_string_replace(name, "SEND", "GIVE", 1);
        g_string_replace(name, "RECEIVE", "TAKE", 1);
    }
    g_strlcpy(code->name, name->str, sizeof code->name);
}

void tl_classic_list_codes(TlClassicCode codes[TL_CLASSIC_N_CODES])
{
    for (unsigned i = 0; i < TL_CLASSIC_N_CODES; i++) {
        codes[i] = (TlClassicCode){ .class = TL_CLASSIC_NO_CLASS };
        g_snprintf(codes[i].name, sizeof codes[i].name, "EVENT_0x%02X", i);
    }
    for (const Row *row = rows; row < rows + G_N_ELEMENTS(rows); row++)
        for (size_t i = 0; row->classes[i] != '\0'; i++)
            fill_code(&codes[row->code + i], row, strchr(class_letters, row->classes[i]) - class_letters);
}
