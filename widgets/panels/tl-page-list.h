/* The pages below the timeline, the tables on each, and which of them a trace has anything for. */
#pragma once

#include "tl-panel.h"

typedef enum {
    TL_PAGE_PROBLEMS,
    TL_PAGE_TIMING,
    TL_PAGE_FLOWS,
    TL_PAGE_RESOURCES,
    TL_PAGE_LOG,
    TL_N_PAGES,
} TlPage;

typedef enum {
    TL_PANEL_FINDINGS,
    TL_PANEL_RULES,
    TL_PANEL_COMPARE,
    TL_PANEL_TIMING,
    TL_PANEL_STATISTICS,
    TL_PANEL_FLOWS,
    TL_PANEL_OBJECTS,
    TL_PANEL_MEMORY,
    TL_PANEL_EVENTS,
    TL_PANEL_LOG_LINES,
    TL_N_PANELS,
} TlPanelId;

/* What a trace has. */
typedef enum {
    TL_HAS_TASK_TIMES = 1 << 0,
    TL_HAS_INTERRUPTS = 1 << 1,
    TL_HAS_REGIONS = 1 << 2,
    TL_HAS_FLOWS = 1 << 3,
    TL_HAS_MESSAGES = 1 << 4,
    TL_HAS_OBJECTS = 1 << 5,
    TL_HAS_HEAPS = 1 << 6,
    TL_HAS_STACKS = 1 << 7,
} TlContents;

/* One of the choices on a page. */
typedef struct {
    const char *name;  /* for the action view.panel */
    const char *title; /* untranslated */
    TlPage page;
    TlPanelId panel;
    TlContents needs;   /* or 0 if it is always offered */
    TlEntityKind kind;  /* for the timing panel */
    const char *report; /* for a report panel that has several choices */
} TlPageChoice;

enum {
    TL_N_PAGE_CHOICES = 18,
};

/* In the order in which they are shown. */
extern const TlPageChoice tl_page_choices[TL_N_PAGE_CHOICES];

const char *tl_page_get_title(TlPage page);
TlPanel *tl_page_panel_new(TlPanelId id, TlDocument *document);

/* Turns @panel, which is the choice's own, to that choice. */
void tl_page_choice_apply(const TlPageChoice *self, TlPanel *panel);

/* It looks at each entity, and at no event. @analysis may be NULL. */
TlContents tl_contents_find(const TlSnapshot *snapshot, const TlAnalysis *analysis);
