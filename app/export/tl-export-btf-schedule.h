/* Turns the states of tasks and interrupts into BTF's process events. */
#pragma once

#include "tl-export-names.h"
#include "tl-walk.h"

/* One event. @note is written as it is, and may be NULL. */
typedef struct {
    const char *source;
    int64_t source_instance;
    const char *type, *target;
    int64_t instance;
    const char *event, *note;
} TlExportBtfLine;

void tl_export_btf_append(TlWalk *walk, int64_t time_ns, const TlExportBtfLine *line);

typedef struct TlExportBtfSchedule TlExportBtfSchedule;

/* Claims the names of all tasks and interrupts, so that nothing else takes them first. */
TlExportBtfSchedule *tl_export_btf_schedule_new(TlWalk *walk, TlExportNames *names);
void tl_export_btf_schedule_free(TlExportBtfSchedule *self);

/* Give it every step, before anything else is written for that step. */
void tl_export_btf_schedule_follow(TlExportBtfSchedule *self, const TlStep *step);

/* Writes what is still due after the last step. */
void tl_export_btf_schedule_settle(TlExportBtfSchedule *self);

/* The number of the latest instance of a task or of an interrupt's lane; 0 for any other entity. */
int64_t tl_export_btf_schedule_get_instance(const TlExportBtfSchedule *self, TlEntityId runner);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlExportBtfSchedule, tl_export_btf_schedule_free)
