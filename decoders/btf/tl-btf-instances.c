/* The live instances of a process, and which one an event means.
 *
 * An overloaded task queues thousands, under one number or under many, so nothing here walks a list more than once. */
#include "tl-btf-system-private.h"

#include <glib/gi18n.h>

/* A new group is empty, and the caller must fill it. */
static TlBtfGroup *get_group(TlBtfSystem *self, TlBtfProcess *process, int64_t number)
{
    TlBtfKey key = { process, number };
    TlBtfGroup *own = &process->own_group;
    if (own->instances.length > 0 && own->key.number == number)
        return own;
    TlBtfGroup *group = process->n_other_groups > 0 ? g_hash_table_lookup(self->groups, &key) : NULL;
    if (group != NULL)
        return group;

    group = own->instances.length == 0 ? own : tl_btf_system_alloc(self, &self->spare_groups, sizeof *group);
    group->key = key;
    if (group != own) {
        g_hash_table_add(self->groups, group);
        process->n_other_groups++;
    }
    return group;
}

/* The caller gives it its place among the process's instances. */
static TlBtfInstance *add_instance(TlBtfSystem *self, TlBtfProcess *process, TlBtfGroup *group)
{
    TlBtfInstance *instance = tl_btf_system_alloc(self, &self->spare_instances, sizeof *instance);
    instance->process = process;
    instance->group = group;
    instance->process_link.data = instance->group_link.data = instance->core_link.data = instance;
    /* The file's own number, as long as that counts upwards. */
    instance->job = MAX(process->next_job, group->key.number);
    process->next_job = instance->job + 1;
    g_queue_push_tail_link(&group->instances, &instance->group_link);
    return instance;
}

static void end_freshness(TlBtfInstance *instance)
{
    if (instance->group->first_fresh == &instance->group_link)
        instance->group->first_fresh = instance->group_link.next;
    instance->is_fresh = false;
}

void tl_btf_end_instance(TlBtfSystem *self, TlBtfInstance *instance)
{
    TlBtfProcess *process = instance->process;
    TlBtfGroup *group = instance->group;
    if (!instance->is_fresh)
        tl_btf_close_calls(self, process);
    tl_btf_put_off_core(self, instance, TL_STATE_NONE);
    end_freshness(instance);
    g_queue_unlink(&process->instances, &instance->process_link);
    g_queue_unlink(&group->instances, &instance->group_link);
    tl_btf_system_recycle(&self->spare_instances, instance);
    if (group->instances.length == 0 && group != &process->own_group) {
        g_hash_table_remove(self->groups, group);
        tl_btf_system_recycle(&self->spare_groups, group);
        process->n_other_groups--;
    }
}

TlBtfInstance *tl_btf_activate_instance(TlBtfSystem *self, TlBtfProcess *process, int64_t number)
{
    TlBtfInstance *instance = add_instance(self, process, get_group(self, process, number));
    g_queue_push_tail_link(&process->instances, &instance->process_link);
    instance->is_activated = instance->is_fresh = true;
    instance->activated_ns = self->now_ns;
    instance->started_ns = TL_TIME_MIN;
    if (instance->group->first_fresh == NULL)
        instance->group->first_fresh = &instance->group_link;
    return instance;
}

static void discard(TlBtfSystem *self, TlBtfInstance *instance)
{
    self->has_discarded_task |= !instance->process->is_interrupt;
    tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, self->place,
                     _("A task or an interrupt started although an earlier instance of it had not ended. That end must "
                       "have been lost, so the earlier instance counts as no job."));
    if (!instance->is_fresh)
        tl_btf_cut_calls(self, instance->process);
    tl_btf_end_instance(self, instance);
}

static void discard_if_overtaken(TlBtfSystem *self, TlBtfInstance *instance, const TlBtfProcess *process)
{
    if (instance != NULL && instance->process == process && instance->is_overtaken)
        discard(self, instance);
}

/* An older instance on another core lives on. It leaves the list, so that the next start need not pass it again, and
 * returns to the head when it leaves its core: it is older than any that can still start. */
static void discard_older(TlBtfSystem *self, const TlBtfInstance *started, TlBtfCore *core)
{
    TlBtfProcess *process = started->process;
    discard_if_overtaken(self, core->task, process);
    for (GList *link = core->interrupts.head, *next; link != NULL; link = next) {
        next = link->next;
        discard_if_overtaken(self, link->data, process);
    }

    for (TlBtfInstance *older; (older = g_queue_peek_head(&process->instances)) != started;) {
        if (older->core == NULL || older->core == core) {
            discard(self, older);
        } else {
            g_queue_unlink(&process->instances, &older->process_link);
            older->is_overtaken = true;
        }
    }
}

TlBtfInstance *tl_btf_start_instance(TlBtfSystem *self, TlBtfProcess *process, int64_t number, TlBtfCore *core)
{
    TlBtfGroup *group = get_group(self, process, number);
    TlBtfInstance *instance;
    if (group->first_fresh != NULL) {
        instance = group->first_fresh->data;
        end_freshness(instance);
        process->has_started_job = true;
    } else {
        /* It may have been activated before the trace or this file began, and so before those that wait. */
        const TlBtfInstance *oldest = g_queue_peek_head(&process->instances);
        bool is_older =
            !process->has_started_job && oldest != NULL && oldest->is_fresh && number < oldest->group->key.number;
        instance = add_instance(self, process, group);
        (is_older ? g_queue_push_head_link : g_queue_push_tail_link)(&process->instances, &instance->process_link);
        if (!is_older)
            tl_builder_count_damaged_job(self->builder, process->entity);
    }
    instance->started_ns = self->now_ns;
    discard_older(self, instance, core);
    return instance;
}

TlBtfInstance *tl_btf_get_instance(TlBtfSystem *self, TlBtfProcess *process, int64_t number)
{
    TlBtfGroup *group = get_group(self, process, number);
    if (group->instances.length == 0)
        g_queue_push_head_link(&process->instances, &add_instance(self, process, group)->process_link);
    TlBtfInstance *instance = group->instances.head->data;
    end_freshness(instance);
    return instance;
}
