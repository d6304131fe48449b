#include "tl-kernel-api.h"

#include <string.h>

/* Each name stands between spaces. Those that may block: */
static const char blocking_functions[] =
    " k_condvar_wait k_event_wait k_fifo_get k_heap_aligned_alloc k_heap_alloc k_heap_calloc k_heap_realloc k_lifo_get "
    "k_mbox_get k_mbox_put k_mem_slab_alloc k_msgq_get k_msgq_put k_msgq_put_front k_msleep k_mutex_lock k_pipe_get "
    "k_pipe_put k_pipe_read k_pipe_write k_poll k_queue_get k_sem_take k_sleep k_sleep_ticks k_stack_pop k_thread_join "
    "k_timer_status_sync k_usleep k_work_cancel_delayable_sync k_work_cancel_sync k_work_flush k_work_flush_delayable "
    "k_work_queue_drain k_work_queue_stop ";

static const char other_functions[] =
    " k_aligned_alloc k_busy_wait k_calloc k_condvar_broadcast k_condvar_init k_condvar_signal k_event_init "
    "k_event_post k_fifo_alloc_put k_fifo_cancel_wait k_fifo_init k_fifo_peek_head k_fifo_peek_tail k_fifo_put "
    "k_fifo_put_list k_fifo_put_slist k_free k_heap_free k_heap_init k_lifo_alloc_put k_lifo_init k_lifo_put k_malloc "
    "k_mbox_async_put k_mbox_data_get k_mbox_init k_mem_slab_free k_mem_slab_init k_msgq_alloc_init k_msgq_cleanup "
    "k_msgq_init k_msgq_peek k_msgq_purge k_mutex_init k_mutex_unlock k_pipe_alloc_init k_pipe_block_put "
    "k_pipe_cleanup k_pipe_close k_pipe_init k_pipe_reset k_poll_event_init k_poll_signal_check k_poll_signal_init "
    "k_poll_signal_raise k_poll_signal_reset k_queue_alloc_append k_queue_alloc_prepend k_queue_append "
    "k_queue_append_list k_queue_cancel_wait k_queue_init k_queue_insert k_queue_merge_slist k_queue_peek_head "
    "k_queue_peek_tail k_queue_prepend k_queue_remove k_queue_unique_append k_realloc k_sched_lock k_sched_unlock "
    "k_sem_give k_sem_init k_sem_reset k_stack_alloc_init k_stack_cleanup k_stack_init k_stack_push k_thread_abort "
    "k_thread_foreach k_thread_foreach_unlocked k_thread_heap_assign k_thread_name_set k_thread_priority_set "
    "k_thread_resume k_thread_start k_thread_suspend k_thread_user_mode_enter k_timer_init k_timer_start k_timer_stop "
    "k_wakeup k_work_cancel k_work_cancel_delayable k_work_init k_work_init_delayable k_work_poll_cancel "
    "k_work_poll_init k_work_poll_submit k_work_poll_submit_to_queue k_work_queue_init k_work_queue_start "
    "k_work_queue_unplug k_work_reschedule k_work_reschedule_for_queue k_work_schedule k_work_schedule_for_queue "
    "k_work_submit k_work_submit_to_queue k_yield ";

/* A negative result of these is no error. */
static const char functions_without_status[] = " k_event_post k_event_wait k_msleep k_sleep k_sleep_ticks k_usleep ";

/* These share one hook in the kernel. */
static const struct {
    const char *name, *shown;
} shared_hooks[] = {
    { "k_event_post", "k_event_post/set/clear" },
    { "k_event_wait", "k_event_wait/wait_all" },
    { "k_sleep_ticks", "k_sleep/msleep/usleep" },
};

/* How an event's name begins, and the function's. The first that fits counts; any other gets "k_" in front. */
static const struct {
    const char *event, *function;
} spellings[] = {
    { "k_", "k_" },
    { "dwork_flush", "k_work_flush_delayable" },
    { "dwork_init", "k_work_init_delayable" },
    { "dwork_", "k_work_" },
    { "heap_sys_k_", "k_" },
    { "kheap_sys_", "k_" },
    { "kheap_", "k_heap_" },
    { "mailbox_", "k_mbox_" },
    { "memory_slab_", "k_mem_slab_" },
    { "messagequeue_", "k_msgq_" },
    { "mutex_create", "k_mutex_init" },
    { "mutex_give", "k_mutex_unlock" },
    { "mutex_take", "k_mutex_lock" },
    { "poll_poll", "k_poll" },
    { "pwork_", "k_work_poll_" },
    { "semaphore_create", "k_sem_init" },
    { "semaphore_", "k_sem_" },
    { "thread_busy_wait", "k_busy_wait" },
    { "thread_join", "k_thread_join" },
    { "thread_msleep", "k_msleep" },
    { "thread_sleep", "k_sleep" },
    { "thread_usleep", "k_usleep" },
    { "thread_wakeup", "k_wakeup" },
    { "thread_yield", "k_yield" },
    { "thread_", "" }, /* the scheduler sends the others too, for its own reasons */
    { "work_delayable_init", "k_work_init_delayable" },
    { "", "k_" },
};

/* An event named "blocking" does not prove a wait: some are sent as the call is entered. */
static const struct {
    const char *suffix;
    TlApiStep step;
} endings[] = {
    { "_enter", TL_API_ENTRY },    { "_blocking", TL_API_ENTRY },  { "_await", TL_API_ENTRY },
    { "_exit", TL_API_RETURN },    { "_success", TL_API_RETURN },  { "_success_blocked", TL_API_RETURN },
    { "_failed", TL_API_FAILURE }, { "_failure", TL_API_FAILURE }, { "_timeout", TL_API_FAILURE },
    { "_error", TL_API_FAILURE },  { "", TL_API_WHOLE },
};

static bool is_among(const char *names, const char *name)
{
    g_autofree char *spaced = g_strconcat(" ", name, " ", NULL);
    return strchr(name, ' ') == NULL && strstr(names, spaced) != NULL;
}

static TlApiCall make_call(const char *name, TlApiStep step, bool has_result)
{
    bool may_block = is_among(blocking_functions, name);
    if (!may_block && !is_among(other_functions, name))
        return (TlApiCall){ 0 };
    if (step == TL_API_ENTRY && may_block)
        step = TL_API_ENTRY_MAY_BLOCK;
    else if (step == TL_API_RETURN && has_result && !is_among(functions_without_status, name))
        step = TL_API_RETURN_STATUS;
    for (size_t i = 0; i < G_N_ELEMENTS(shared_hooks); i++)
        if (strcmp(name, shared_hooks[i].name) == 0)
            return (TlApiCall){ shared_hooks[i].shown, step };
    return (TlApiCall){ g_intern_string(name), step };
}

TlApiCall tl_zephyr_api_find_event(const char *event_name, bool has_result)
{
    g_autofree char *stem = g_ascii_strdown(event_name, -1);
    size_t ending = 0;
    while (!g_str_has_suffix(stem, endings[ending].suffix))
        ending++;
    stem[strlen(stem) - strlen(endings[ending].suffix)] = '\0';
    size_t spelling = 0;
    while (!g_str_has_prefix(stem, spellings[spelling].event))
        spelling++;
    g_autofree char *name = g_strconcat(spellings[spelling].function, stem + strlen(spellings[spelling].event), NULL);
    /* Percepio's recorder sends nothing else of k_sem_give(), and sends it on entry. */
    bool is_whole = g_str_equal(event_name, "SEMAPHORE_GIVE_SUCCESS");
    return make_call(name, is_whole ? TL_API_WHOLE : endings[ending].step, has_result);
}

TlApiCall tl_zephyr_api_find_function(const char *name, bool is_return)
{
    return make_call(name, is_return ? TL_API_RETURN : TL_API_ENTRY, true);
}
