/* A layout in the making. */
#pragma once

#include "tl-layout.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

enum {
    TL_LAYOUT_FEW_TASKS = 12, /* which fit on a screen, so that each had better keep its place */
};

typedef struct {
    TlLayout *layout;
    const TlSnapshot *snapshot;
    const TlLayoutOptions *options;
    GArray *rows;
    int64_t *loads_ns; /* by entity; a process has the sum of its tasks' */
    TlOrder order;
    size_t n_tasks, n_interrupt_lanes, n_hidden;
    bool sorts_by_name, shade_next;
} TlPlanner;

/* tl-layout-choice.c */

/* Returns: (transfer full): the ids of that kind that get a row, in their order. Processes count as tasks. */
GArray *tl_planner_list_shown(TlPlanner *self, TlEntityKind kind);

/* Moves the tasks that fold into one line from @tasks to the array that it returns. */
GArray *tl_planner_take_quiet(const TlPlanner *self, GArray *tasks);

/* The process of a task, or the process itself. */
TlEntityId tl_planner_get_group(const TlPlanner *self, TlEntityId id);

/* The region that fills a lane for as long as its thread lives; or none. */
TlEntityId tl_planner_find_lifelong_region(const TlPlanner *self, TlEntityId lane);
