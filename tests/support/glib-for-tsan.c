/* GLib's locks and reference counts use the kernel and atomics directly, in code that ThreadSanitizer has not seen.
 * These stand in front of them, and tell it what they guarantee. */
#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#define CALL_REAL(name, ...) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))(__VA_ARGS__)

void g_mutex_lock(GMutex *mutex)
{
    CALL_REAL(g_mutex_lock, mutex);
    __tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    CALL_REAL(g_mutex_unlock, mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    CALL_REAL(g_cond_wait, cond, mutex);
    __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    __tsan_release(mutex);
    gboolean is_signalled = CALL_REAL(g_cond_wait_until, cond, mutex, end_time);
    __tsan_acquire(mutex);
    return is_signalled;
}

void g_async_queue_push(GAsyncQueue *queue, gpointer data)
{
    __tsan_release(queue);
    CALL_REAL(g_async_queue_push, queue, data);
}

gpointer g_async_queue_pop(GAsyncQueue *queue)
{
    gpointer data = CALL_REAL(g_async_queue_pop, queue);
    __tsan_acquire(queue);
    return data;
}

static _Thread_local GDestroyNotify pending_clear;

static void acquire_and_clear(gpointer mem_block)
{
    __tsan_acquire(mem_block);
    pending_clear(mem_block);
}

void g_atomic_rc_box_release_full(gpointer mem_block, GDestroyNotify clear_func)
{
    __tsan_release(mem_block);
    pending_clear = clear_func;
    CALL_REAL(g_atomic_rc_box_release_full, mem_block, clear_func != NULL ? acquire_and_clear : NULL);
}
